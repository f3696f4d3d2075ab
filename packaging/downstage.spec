# A PyInstaller recipe for a folder that needs no Python. docs/install.md says how to use it.
import sys
from pathlib import Path

from PyInstaller.utils.hooks import (
    collect_data_files,
    collect_dynamic_libs,
    collect_submodules,
    copy_metadata,
)

PACKAGES = "app", "assets", "gpu_kernels", "segmentation"
ROOT = Path(SPECPATH).parent

analysis = Analysis(
    [str(ROOT / "app" / "__main__.py")],
    pathex=[str(ROOT)],
    # Sources and methods are imported by name, from their tables.
    hiddenimports=[module for package in PACKAGES for module in collect_submodules(package)],
    # The two runtimes load their plug-ins by name.
    binaries=[
        library
        for package in ("openvino", "onnxruntime_ep_webgpu")
        for library in collect_dynamic_libs(package, search_patterns=["*.dll", "*.dylib", "*.so*"])
    ],
    datas=[file for package in PACKAGES for file in collect_data_files(package)]
    + copy_metadata("downstage")
    + copy_metadata("onnxruntime-ep-webgpu"),
    # Numba caches a kernel in NUMBA_CACHE_DIR only if its source file exists.
    module_collection_mode=dict.fromkeys(PACKAGES, "pyz+py"),
    excludes=["cuda", "cupy", "numba_cuda", "nvidia", "mypy", "tkinter"],
)
archive = PYZ(analysis.pure)
programs = [EXE(archive, analysis.scripts, exclude_binaries=True, name="downstage")]
if sys.platform == "win32":
    programs.append(
        EXE(archive, analysis.scripts, exclude_binaries=True, name="downstagew", console=False)
    )
COLLECT(*programs, analysis.binaries, analysis.datas, name="downstage")
