import hashlib
import json
from copy import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer, models

from geotagger_desktop.features.errors import EncoderCorruptError
from geotagger_desktop.features.text_checkpoint import TEXT_ENCODER, TextEncoderSpec
from geotagger_desktop.features.text_tokens import TokenTable, write_token_table
from geotagger_desktop.model.progress import null_progress
from geotagger_desktop.net.download import ChecksumMismatchError
from geotagger_desktop.services.encoder_service import EncoderOfflineError
from geotagger_desktop.services.search.text_model import TextModel
from tests.net.conftest import file_server  # noqa: F401

MERGES = [("b", "a"), ("a", "b"), ("▁", "a"), ("ab", "a"), ("a", "ba"), ("▁a", "b"), ("ba", "ba")]
TOKENS = ["<pad>", "<eos>", *(f"<0x{byte:02X}>" for byte in range(256)), "a", "b", "▁", *map("".join, MERGES)]
VOCABULARY = {token: index for index, token in enumerate(dict.fromkeys(TOKENS))}
TOKENIZER_FILE = json.dumps({"model": {"vocab": VOCABULARY, "merges": MERGES}}).encode()


def build_checkpoint():
    """Return the start of a safetensors file with a random text encoder of one block and 8 dimensions."""
    block = [f"self_attn.{name}_proj" for name in ("q", "k", "v", "out")] + ["mlp.fc1", "mlp.fc2"]
    linear_names = ["head", *(f"encoder.layers.0.{name}" for name in block)]
    norm_names = ["final_layer_norm", "encoder.layers.0.layer_norm1", "encoder.layers.0.layer_norm2"]
    shapes = {f"{name}.weight": [8, 8] for name in linear_names} | {f"{name}.weight": [8] for name in norm_names}
    shapes |= {f"{name}.bias": [8] for name in linear_names + norm_names}
    shapes |= {"embeddings.token_embedding.weight": [len(VOCABULARY), 8]}
    shapes |= {"embeddings.position_embedding.weight": [6, 8]}
    header, data, generator = {}, b"", np.random.default_rng(0)
    for name, shape in shapes.items():
        header[f"text_model.{name}"] = {
            "shape": shape,
            "data_offsets": [len(data), len(data) + 4 * int(np.prod(shape))],
        }
        data += generator.normal(size=shape).astype("<f4").tobytes()
    header_bytes = json.dumps(header).encode()
    return len(header_bytes).to_bytes(8, "little") + header_bytes + data


@pytest.fixture
def text_model(service_context, file_server, monkeypatch):  # noqa: F811
    checkpoint = build_checkpoint()
    file_server.responses, file_server.content = [(200, {}, TOKENIZER_FILE)], checkpoint + b"image encoder"
    monkeypatch.setenv("HF_ENDPOINT", file_server.url)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    service_context.offline = False
    parts = (
        replace(part, byte_ranges=(range(len(content)),), sha256=hashlib.sha256(content).hexdigest())
        for part, content in ((TEXT_ENCODER.weights, checkpoint), (TEXT_ENCODER.tokenizer, TOKENIZER_FILE))
    )
    architecture = replace(TEXT_ENCODER.image_encoder, dimension=8, head_count=2, block_count=1)
    return TextModel(service_context, TextEncoderSpec(architecture, *parts))


def test_downloaded_model_embeds_text_regardless_of_case(text_model):
    text_model.download(null_progress)
    assert text_model.embed_text("AB") == pytest.approx(text_model.embed_text("ab"))
    assert text_model.embed_text("ab") != pytest.approx(text_model.embed_text("ba"))


def test_only_the_compressed_model_is_kept(text_model, service_context):
    text_model.download(null_progress)
    names = {path.name for path in service_context.directories.models.rglob("*") if path.is_file()}
    assert {name for name in names if not name.endswith(".lock")} == {"layers.npz", "tokens.sqlite"}


def test_download_with_wrong_checksum_is_not_installed(text_model, file_server):  # noqa: F811
    file_server.content = file_server.content[::-1]
    with pytest.raises(ChecksumMismatchError):
        text_model.download(null_progress)
    assert not text_model.is_installed()


def test_offline_mode_sends_no_request(text_model, service_context, file_server):  # noqa: F811
    service_context.offline = True
    with pytest.raises(EncoderOfflineError):
        text_model.download(null_progress)
    assert not file_server.requests


@pytest.mark.parametrize("file_name", ["layers.npz", "tokens.sqlite"])
def test_corrupt_model_is_deleted(text_model, service_context, file_name):
    text_model.download(null_progress)
    next(service_context.directories.models.rglob(file_name)).write_bytes(b"x" * 5000)
    with pytest.raises(EncoderCorruptError):
        text_model.embed_text("ab")
    assert not text_model.is_installed()


@pytest.fixture
def token_table(tmp_path):
    (tmp_path / "tokenizer.json").write_bytes(TOKENIZER_FILE)
    write_token_table(tmp_path / "tokens.sqlite", tmp_path / "tokenizer.json", np.ones((len(VOCABULARY), 2)))
    return TokenTable(tmp_path / "tokens.sqlite")


@given(text=st.text("ab é🐈", max_size=12))
def test_partial_tokenizer_agrees_with_the_whole_one(token_table, text):
    tokenizer = Tokenizer(models.BPE(VOCABULARY, MERGES, byte_fallback=True)).compile()
    expected = [*tokenizer.encode(text.replace(" ", "▁")).ids[:7], 1]
    assert token_table.tokenize_text(text, 8) == expected + [0] * (8 - len(expected))
