"""Imports OpenVINO without its telemetry. No other module imports OpenVINO."""

import sys

# Importing the model converter, which is unused, sends a telemetry event. None makes that import raise ImportError.
sys.modules.setdefault("openvino.tools.ovc", None)  # type: ignore[arg-type]

import openvino as ov  # noqa: E402
import openvino.opset13 as ops  # noqa: E402

__all__ = ["ops", "ov"]
