"""Sentence embeddings from an ONNX model, on Hugging Face or in a folder."""

from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from citeaudit.core.errors import BadInputError

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
MAX_TOKENS = 256

Encoder = Callable[[str], NDArray[np.float32]]


@cache
def encoder(name: str) -> Encoder:
    """A function from text to a unit vector: the mean of its tokens' vectors."""
    try:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation
    except ImportError as error:
        raise BadInputError(
            f"The embedding model '{name}' needs the 'embeddings' extra. "
            'In the citeaudit checkout: pip install ".[embeddings]"'
        ) from error

    onnxruntime.disable_telemetry_events()
    try:
        tokenizer_file, model_file = _files(DEFAULT_MODEL if name == "embedding" else name)
        tokenizer = Tokenizer.from_file(tokenizer_file)
        session = onnxruntime.InferenceSession(model_file, providers=["CPUExecutionProvider"])
    except Exception as error:  # these three libraries share no narrower base class
        raise BadInputError(
            f"Cannot load the embedding model '{name}'. Name 'tfidf', 'bm25', 'embedding', "
            "or a Hugging Face repository or folder with tokenizer.json and onnx/model.onnx. "
            f"({str(error).strip().splitlines()[0]})"
        ) from error
    tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=MAX_TOKENS)
    encode = tokenizer.compile().encode
    wanted = [each.name for each in session.get_inputs()]

    # One text at a time, so that a vector never depends on its batch.
    @lru_cache(maxsize=2**16)
    def embed(text: str) -> NDArray[np.float32]:
        tokens = encode(text)
        inputs = {
            "input_ids": tokens.ids,
            "attention_mask": tokens.attention_mask,
            "token_type_ids": tokens.type_ids,
        }
        feed = {key: np.array([inputs[key]], dtype=np.int64) for key in wanted}
        vector = np.atleast_2d(session.run(None, feed)[0][0]).mean(axis=0)
        return np.asarray(vector / np.linalg.norm(vector), dtype=np.float32)

    return embed


def _files(name: str) -> tuple[str, str]:
    folder = Path(name)
    if folder.is_absolute():
        model = folder / "model.onnx"
        return str(folder / "tokenizer.json"), str(
            model if model.exists() else folder / "onnx/model.onnx"
        )
    from huggingface_hub import hf_hub_download

    return hf_hub_download(name, "tokenizer.json"), hf_hub_download(name, "onnx/model.onnx")
