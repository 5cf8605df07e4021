import io
import subprocess
import sys

import pytest
from PIL import Image

from geotagger_desktop.gui.widgets.images import decode_qimage


def encode_image(image, image_format, **options):
    image.save(data := io.BytesIO(), image_format, **options)
    return data.getvalue()


@pytest.mark.parametrize(("mode", "image_format"), [("RGB", "JPEG"), ("P", "PNG"), ("RGBA", "PNG"), ("RGB", "WEBP")])
def test_decoded_image_has_the_original_size_and_color(mode, image_format):
    data = encode_image(Image.new("RGB", (33, 17), (204, 102, 0)).convert(mode), image_format)
    image = decode_qimage(data)
    assert image.size().toTuple() == (33, 17)
    assert image.pixelColor(32, 16).getRgb() == pytest.approx((204, 102, 0, 255), abs=4)


@pytest.mark.parametrize("image_format", ["JPEG", "PNG", "WEBP"])
def test_truncated_file_gives_a_null_image(image_format):
    data = encode_image(Image.new("RGB", (33, 17), (204, 102, 0)), image_format)
    assert decode_qimage(data[: len(data) // 2]).isNull()


def test_transparency_is_preserved():
    assert decode_qimage(encode_image(Image.new("P", (2, 2)), "PNG", transparency=0)).pixelColor(1, 1).alpha() == 0


RACE_SCRIPT = """
import os, sys, threading
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtGui import QGuiApplication
from geotagger_desktop.gui.widgets.images import decode_qimage
application, data = QGuiApplication([]), sys.stdin.buffer.read()
sys.setswitchinterval(0.0002)
def decode_forever():
    while True:
        decode_qimage(data)
threading.Thread(target=decode_forever, daemon=True).start()
senders = []
for _ in range(20_000):
    senders.append(QTimer())
    receiver = QEventLoop()
    senders[-1].timeout.connect(receiver.quit)
    del receiver, senders[:-200]
os._exit(0)
"""


def test_decoding_does_not_deadlock_with_object_destruction():
    jpeg = encode_image(Image.new("RGB", (8, 8)), "JPEG")
    assert subprocess.run([sys.executable, "-c", RACE_SCRIPT], input=jpeg, timeout=60).returncode == 0
