"""Which GPU the WebGPU plug-in will take. Only wgpu tells its name and its driver."""

import os
from typing import NamedTuple

ALLOW_SOFTWARE = "ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER"
KINDS = "DiscreteGPU", "IntegratedGPU", "Unknown", "CPU"  # in the order that the plug-in prefers


class Adapter(NamedTuple):
    name: str
    driver: str
    is_software: bool


def find_adapter() -> Adapter | None:
    """It loads the drivers, so it is called in a process of its own."""
    import wgpu
    from wgpu.backends.wgpu_native.extras import set_instance_extras

    set_instance_extras(backends=["DX12" if os.name == "nt" else "Primary"])
    found = [adapter.info for adapter in wgpu.gpu.enumerate_adapters_sync()]
    if not found:
        return None
    info = min(found, key=lambda info: KINDS.index(info["adapter_type"]))
    return Adapter(info["device"], info["description"], info["adapter_type"] == "CPU")
