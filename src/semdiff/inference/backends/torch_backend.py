"""The torch backend: sentence-transformers, bert-score and transformers, on a GPU if available."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
import transformers

from semdiff.errors import SemdiffError
from semdiff.inference.backends import deberta
from semdiff.inference.backends.base import Embedder, NliModel, NliPrediction, SentencePair, Vector
from semdiff.inference.backends.batching import batch_by_length
from semdiff.inference.backends.device import select_device
from semdiff.inference.hub import fetch_model_directory
from semdiff.inference.jobs import Model, Scores
from semdiff.inference.thread_limit import get_thread_limit

# Some checkpoints declare float16, which transformers would otherwise use.
_MODEL_OPTIONS: dict[str, Any] = {"dtype": torch.float32, "use_safetensors": True}
# A literal "[SEP]" in a reply is text, not the separator.
_TOKENIZER_OPTIONS: dict[str, Any] = {"split_special_tokens": True}
_MAX_BATCH_TOKENS = 8192


def _apply_thread_limit() -> None:
    if (limit := get_thread_limit()) and limit < torch.get_num_threads():
        torch.set_num_threads(limit)


@contextmanager
def _hide_progress_bars() -> Iterator[None]:
    """Disable the progress bar that transformers prints for each model in each process."""
    set_hook = transformers.utils.logging.set_tqdm_hook
    previous = set_hook(lambda create, args, kwargs: create(*args, **kwargs | {"disable": True}))
    try:
        yield
    finally:
        set_hook(previous)


def _get_token_limit(config: Any) -> int:
    """Return the model's maximum input length. A tokenizer's own limit is often wrong or absent."""
    if not getattr(config, "position_biased_input", True):
        return 2048  # only relative positions, so memory is the limit
    return min(int(getattr(config, "max_position_embeddings", 512)) - 2, 2048)


class TorchEmbedder(Embedder):
    @_hide_progress_bars()
    def __init__(self, model: Model, device: str | None = None) -> None:
        from sentence_transformers import SentenceTransformer

        _apply_thread_limit()
        self.network = SentenceTransformer(
            str(fetch_model_directory(model)),
            device=device or select_device(),
            model_kwargs=dict(_MODEL_OPTIONS),
            processor_kwargs=dict(_TOKENIZER_OPTIONS),
        ).eval()
        self.tokenizer: Any = self.network.tokenizer
        self._encoder: Any = self.network[0].auto_model
        self.token_limit = _get_token_limit(self._encoder.config)
        self.network.max_seq_length = self.tokenizer.model_max_length = self.token_limit

    def compute_outputs(self, **inputs: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Return the sentence and token embeddings of a tokenized batch, for the ONNX export."""
        features = self.network(inputs)
        return features["sentence_embedding"], features["token_embeddings"]

    def embed(self, texts: Sequence[str]) -> list[Vector]:
        vectors: dict[int, Any] = {}
        for batch in self._batch_texts(texts):
            batch_vectors = self.network.encode(
                [texts[index] for index in batch],
                prompt="",
                batch_size=len(batch),
                normalize_embeddings=True,
                show_progress_bar=False,
            )
            vectors.update(zip(batch, batch_vectors, strict=True))
        return [vectors[index] for index in range(len(texts))]

    def compute_bertscore(self, pairs: Sequence[SentencePair]) -> list[Scores]:
        # `BERTScorer` would load a second copy of the model, by name and at no fixed revision.
        from bert_score.utils import bert_cos_score_idf

        references = [reference for reference, _ in pairs]
        candidates = [candidate for _, candidate in pairs]
        self._batch_texts(references + candidates)  # raises if a text exceeds the token limit
        special_token_weights = dict.fromkeys(self.tokenizer("")["input_ids"], 0.0)
        scores = bert_cos_score_idf(
            self._encoder,
            references,
            candidates,
            self.tokenizer,
            defaultdict(lambda: 1.0, special_token_weights),
            batch_size=1,  # in a batch, padding would count as a match of similarity 0
            device=self.network.device,
        )
        return [(precision, recall) for precision, recall, _ in scores.tolist()]

    def _batch_texts(self, texts: Sequence[str]) -> list[list[int]]:
        lengths = [len(ids) for ids in self.tokenizer(list(texts), verbose=False)["input_ids"]]
        return list(batch_by_length(lengths, self.token_limit, _MAX_BATCH_TOKENS))


class _ClassifierAdapter(torch.nn.Module):
    """Gives any sequence classifier the outputs of `deberta.OptimizedDeberta`."""

    def __init__(self, network: Any) -> None:
        super().__init__()
        self.network = network

    def forward(self, **inputs: torch.Tensor) -> tuple[torch.Tensor, Sequence[torch.Tensor]]:
        output = self.network(**inputs, output_hidden_states=True)
        return output.logits, output.get("hidden_states") or output.encoder_hidden_states


class TorchNliModel(NliModel):
    @_hide_progress_bars()
    def __init__(self, model: Model, device: str | None = None) -> None:
        _apply_thread_limit()
        directory = fetch_model_directory(model)
        loader: Any = transformers.AutoModelForSequenceClassification
        network = loader.from_pretrained(directory, **_MODEL_OPTIONS).eval()
        self.tokenizer: Any = transformers.AutoTokenizer.from_pretrained(
            directory, **_TOKENIZER_OPTIONS
        )
        self.token_limit = _get_token_limit(network.config)
        label_ids = {name.lower(): label_id for label_id, name in network.config.id2label.items()}
        if not {"entailment", "contradiction"} <= label_ids.keys():
            raise SemdiffError(
                f"{model.id} is not an NLI model: its labels are {', '.join(label_ids)}, and"
                " semdiff needs entailment and contradiction."
            )
        self._label_ids = [label_ids["entailment"], label_ids["contradiction"]]
        if deberta.can_optimize(network.config):
            network = deberta.OptimizedDeberta(network, self.token_limit)
        else:
            network = _ClassifierAdapter(network)
        self._device = device or select_device()
        self.network = network.to(self._device).eval()

    def compute_outputs(self, **inputs: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Return the probabilities and the mean-pooled hidden states of a tokenized batch."""
        logits, layer_states = self.network(**inputs)
        # The layer at three quarters of the depth. Later ones retain little but NLI features.
        states = layer_states[3 * (len(layer_states) - 1) // 4]
        mask = inputs["attention_mask"][..., None]
        return logits.softmax(-1)[:, self._label_ids], (states * mask).sum(1) / mask.sum(1)

    def predict(self, pairs: Sequence[SentencePair]) -> list[NliPrediction]:
        premises = [premise for premise, _ in pairs]
        hypotheses = [hypothesis for _, hypothesis in pairs]
        encoded = self.tokenizer(premises, hypotheses, verbose=False)
        lengths = [len(ids) for ids in encoded["input_ids"]]
        predictions: dict[int, NliPrediction] = {}
        for batch in batch_by_length(lengths, self.token_limit, _MAX_BATCH_TOKENS):
            rows = {name: [values[index] for index in batch] for name, values in encoded.items()}
            inputs = self.tokenizer.pad(rows, return_tensors="pt").to(self._device)
            with torch.inference_mode():
                probabilities, hidden_states = self.compute_outputs(**inputs)
            for index, row, hidden_state in zip(
                batch, probabilities.tolist(), hidden_states.cpu().numpy(), strict=True
            ):
                predictions[index] = NliPrediction(tuple(row), hidden_state)
        return [predictions[index] for index in range(len(pairs))]
