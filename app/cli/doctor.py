"""`downstage doctor`."""

from pathlib import Path

from app.doctor import devices, software


def doctor(models: Path | None) -> int:
    checks = {
        "Cameras": devices.check_cameras(),
        "RealSense": devices.check_realsense(),
        "Virtual camera": devices.check_virtual_camera(),
        "Window": software.check_window(),
        "GPU": software.check_network_gpu(models),
        "CUDA": software.check_cuda(),
        "Weights": software.check_weights(models),
        "Graph cut": software.check_graph_cut(),
        "LibreOffice": software.check_office(),
    }
    faults = 0
    for topic, findings in checks.items():
        for finding in findings:
            print(f"{finding.level:<6}{topic:<16}{finding.text}")
            if finding.cure:
                print(f"{'':<22}{finding.cure}")
            faults += finding.level == "fault"
    return int(faults > 0)
