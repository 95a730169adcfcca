"""The ONNX Runtime backend, which runs exported models on the CPU without torch or transformers."""

import json
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import onnxruntime
from tokenizers import Encoding, Tokenizer

from semdiff.errors import SemdiffError
from semdiff.inference.backends.base import Embedder, NliModel, NliPrediction, SentencePair, Vector
from semdiff.inference.backends.batching import batch_by_length
from semdiff.inference.backends.export_cache import (
    EMBEDDER_EXPORT_KIND,
    NLI_EXPORT_KIND,
    ensure_export,
)
from semdiff.inference.hub import summarize_error
from semdiff.inference.jobs import Model, Scores
from semdiff.inference.thread_limit import get_thread_limit

_MAX_BATCH_TOKENS = 768  # larger batches are no faster on a CPU
_MAX_CACHED_TEXTS = 1024
# The attribute of `Encoding` for each input of the graph.
_INPUT_ATTRIBUTES = {
    "input_ids": "ids",
    "attention_mask": "attention_mask",
    "token_type_ids": "type_ids",
}

onnxruntime.disable_telemetry_events()


class _ExportedModel:
    """The inference session and the tokenizer of one export."""

    def __init__(self, export_kind: str, model: Model) -> None:
        directory = ensure_export(export_kind, model)
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        options.intra_op_num_threads = get_thread_limit() or 0
        # Two models run alternately, and the idle one's spinning threads would starve the other.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        try:
            self._session = onnxruntime.InferenceSession(
                directory / "model.onnx",
                options,
                providers=["CPUExecutionProvider"],
                disabled_optimizers=["SkipLayerNormFusion"],  # slower than the operators it fuses
            )
            self._tokenizer = Tokenizer.from_file(str(directory / "tokenizer.json"))
            metadata = json.loads((directory / "model.json").read_bytes())
        except Exception as error:
            raise SemdiffError(
                f"The export of {model} is damaged ({summarize_error(error)})."
                f" Delete {directory} and run `semdiff fetch`."
            ) from error
        self._tokenizer.encode_special_tokens = True  # a literal "[SEP]" is text
        self._token_limit = metadata["token_limit"]
        self._pad_id = metadata["pad_id"]
        # In int8, padding changes a score, and a verdict must not depend on its batch.
        self._max_batch_tokens = 0 if model.precision == "int8" else _MAX_BATCH_TOKENS
        self.special_token_ids = self._tokenizer.encode("").ids

    def run_inference(
        self, inputs: Sequence[str | SentencePair]
    ) -> Iterator[tuple[int, Encoding, list[Any]]]:
        """Yield the index, padded encoding and outputs of each input, in no particular order."""
        encodings = [
            self._tokenizer.encode(*item if isinstance(item, tuple) else (item,)) for item in inputs
        ]
        lengths = [len(encoding) for encoding in encodings]
        for batch in batch_by_length(lengths, self._token_limit, self._max_batch_tokens):
            for index in batch:
                encodings[index].pad(lengths[batch[-1]], pad_id=self._pad_id)
            feed = {
                node.name: np.array(
                    [getattr(encodings[index], _INPUT_ATTRIBUTES[node.name]) for index in batch],
                    np.int64,
                )
                for node in self._session.get_inputs()
            }
            outputs = self._session.run(None, feed)
            for row, index in enumerate(batch):
                yield index, encodings[index], [output[row] for output in outputs]


class _TextEmbeddings(NamedTuple):
    sentence: Vector
    tokens: Vector
    word_mask: Any  # false for the special tokens, which BERTScore matches against but never counts


class OnnxEmbedder(Embedder):
    def __init__(self, model: Model) -> None:
        self._model = _ExportedModel(EMBEDDER_EXPORT_KIND, model)
        # A FIFO cache, so that one encoder pass serves cosine, BERTScore and the boilerplate probe.
        self._cache: OrderedDict[str, _TextEmbeddings] = OrderedDict()

    def embed(self, texts: Sequence[str]) -> list[Vector]:
        return [embeddings.sentence for embeddings in self._encode_texts(texts)]

    def compute_bertscore(self, pairs: Sequence[SentencePair]) -> list[Scores]:
        embeddings = self._encode_texts([text for pair in pairs for text in pair])
        scores: list[Scores] = []
        for reference, candidate in zip(embeddings[::2], embeddings[1::2], strict=True):
            if not (reference.word_mask.any() and candidate.word_mask.any()):
                scores.append((0.0, 0.0))
                continue
            similarity = candidate.tokens @ reference.tokens.T
            precision = similarity.max(axis=1)[candidate.word_mask].mean()
            recall = similarity.max(axis=0)[reference.word_mask].mean()
            scores.append((float(precision), float(recall)))
        return scores

    def _encode_texts(self, texts: Sequence[str]) -> list[_TextEmbeddings]:
        uncached = [text for text in dict.fromkeys(texts) if text not in self._cache]
        for index, encoding, (sentence, tokens) in self._model.run_inference(uncached):
            length = sum(encoding.attention_mask)
            word_mask = np.isin(encoding.ids[:length], self._model.special_token_ids, invert=True)
            self._cache[uncached[index]] = _TextEmbeddings(
                _normalize_vectors(sentence), _normalize_vectors(tokens[:length]), word_mask
            )
        embeddings = [self._cache[text] for text in texts]
        while len(self._cache) > _MAX_CACHED_TEXTS:
            self._cache.popitem(last=False)
        return embeddings


class OnnxNliModel(NliModel):
    def __init__(self, model: Model) -> None:
        self._model = _ExportedModel(NLI_EXPORT_KIND, model)

    def predict(self, pairs: Sequence[SentencePair]) -> list[NliPrediction]:
        predictions = {
            index: NliPrediction(tuple(probabilities.tolist()), hidden_state)
            for index, _, (probabilities, hidden_state) in self._model.run_inference(pairs)
        }
        return [predictions[index] for index in range(len(pairs))]


def _normalize_vectors(vectors: Vector) -> Vector:
    unit_vectors: Vector = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return unit_vectors
