"""What a camera's file numbers reveal about its clock."""

import re

import numpy as np

from geotagger_desktop.geolocation.motion_model import MINUTE
from geotagger_desktop.model.arrays import FloatArray, IntArray

MIN_CLOCK_STEP = 5 * MINUTE
MAX_NUMBER_GAP = 200
"""Numbers further apart may belong to different runs of the counter."""
MAX_COUNTER_RESTARTS = 2
_DCF_FILE_NAME = re.compile(r"\w{4}(\d{4})\.", re.ASCII)


def parse_file_number(file_name: str) -> float:
    """Return the counter of a camera's file name, such as 42 for "DSC_0042.JPG", or NaN."""
    return float(match[1]) if (match := _DCF_FILE_NAME.match(file_name)) else np.nan


def split_by_clock_setting(rows: IntArray, readings: FloatArray, numbers: FloatArray) -> list[IntArray]:
    """Return the parts of `rows`, which are in order of `readings`, that were each timed by one setting of one clock.

    Time that runs backwards once between consecutive `numbers` shows where the clock was set back. Numbers that keep
    falling and rising come from two cameras of one model, which cannot be corrected separately, so no part is returned.
    """
    numbered = rows[np.isfinite(numbers[rows])]
    by_number = numbered[np.argsort(numbers[numbered], kind="stable")]
    is_step = (np.diff(readings[by_number]) < -MIN_CLOCK_STEP) & (np.diff(numbers[by_number]) <= MAX_NUMBER_GAP)
    if is_step.sum() == 1:
        is_earlier = numbers[numbered] <= numbers[by_number[is_step.argmax()]]
        return [part for part in (numbered[is_earlier], numbered[~is_earlier]) if len(part)]
    is_restart = (np.diff(numbers[numbered]) < 0) & (np.diff(readings[numbered]) > 1)
    return [rows] if is_restart.sum() <= MAX_COUNTER_RESTARTS else []
