"""`hf/MODEL`: a chat model from the hub or a directory, run in this process by transformers."""

from functools import partial
from typing import Any

import torch
import transformers

from semdiff.errors import SemdiffError
from semdiff.inference.backends.device import select_device
from semdiff.inference.hub import limit_hub_timeouts, summarize_error
from semdiff.messages.content import remove_cache_control
from semdiff.messages.reader import read_reply
from semdiff.messages.turns import Turn, interleave_results
from semdiff.targets.chat_messages import build_chat_messages
from semdiff.targets.providers.base import ProviderClient
from semdiff.targets.target import RequestError, Target, TargetRequest
from semdiff.targets.thread_pool import DaemonThreadPool

_DEFAULT_MAX_TOKENS = 1024


class HuggingFaceClient(ProviderClient):
    def __init__(self, target: Target) -> None:
        self._target = target
        self._thread_pool = DaemonThreadPool(1)
        model_id, _, revision = target.name.partition("@")
        hub_options = {"revision": revision or None, "trust_remote_code": False}
        device = select_device()
        dtype = "auto" if device == "cuda" else torch.float32
        limit_hub_timeouts()
        try:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(model_id, **hub_options)
            self._network = transformers.AutoModelForCausalLM.from_pretrained(
                model_id, use_safetensors=True, dtype=dtype, **hub_options
            ).to(device)
        except Exception as error:  # raised by the hub client, transformers or the OS
            raise SemdiffError(
                f"Could not load the model {target.name}: {summarize_error(error)}"
            ) from error
        if not self._tokenizer.chat_template:
            raise SemdiffError(
                f"{target.name} has no chat template. Use an instruction-tuned model."
            )
        self._has_response_template = bool(getattr(self._tokenizer, "response_template", None))

    async def send_request(self, request: TargetRequest) -> Turn:
        parts = [part for turn in interleave_results(request.turns) for part in turn.parts or ()]
        if any(part["type"] != "text" for part in parts):
            raise RequestError("a model in this process does not support attachments")
        if request.tools and not self._has_response_template:
            raise RequestError(
                f"{self._target.name} does not say how its tool calls are read. Run it under a"
                " server that knows, and name that with --base-url"
            )
        try:
            return await self._thread_pool.run(partial(self._generate_reply, request))
        except RequestError:
            raise
        except Exception as error:  # the chat template may reject a role, or memory may run out
            raise RequestError(f"{self._target.name} failed: {summarize_error(error)}") from error

    async def close(self) -> None:
        # After a timeout the thread may still be running in torch, where an exit would abort.
        await self._thread_pool.run(lambda: None)

    def _generate_reply(self, request: TargetRequest) -> Turn:
        tools = list(map(remove_cache_control, request.tools)) or None
        inputs = self._tokenizer.apply_chat_template(
            build_chat_messages(request.turns, arguments_as_data=True),
            tools=tools,
            add_generation_prompt=True,
            return_tensors="pt",
        ).to(self._network.device)
        prompt_ids = inputs["input_ids"][0]
        options = self._build_generation_options(request, len(prompt_ids))
        if request.seed is not None:
            torch.manual_seed(request.seed)
        reply_ids = self._network.generate(**inputs, **options)[0, len(prompt_ids) :]
        if self._has_response_template:
            message = self._tokenizer.parse_response(reply_ids, prefix=prompt_ids, tools=tools)
        else:
            message = {"content": self._tokenizer.decode(reply_ids, skip_special_tokens=True)}
        eos_ids = self._network.generation_config.eos_token_id
        has_eos = reply_ids[-1].item() in (eos_ids if isinstance(eos_ids, list) else [eos_ids])
        metadata = {"finish_reason": "stop" if has_eos else "length", "model": self._target.name}
        return read_reply({"content": None} | message | metadata | {"role": "assistant"})

    def _build_generation_options(
        self, request: TargetRequest, prompt_token_count: int
    ) -> dict[str, Any]:
        max_new_tokens = self._target.max_tokens or _DEFAULT_MAX_TOKENS
        config = self._network.config.get_text_config()
        if context_size := getattr(config, "max_position_embeddings", None):
            if prompt_token_count >= context_size:
                raise RequestError(
                    f"the prompt has {prompt_token_count} tokens, and the model reads"
                    f" {context_size}"
                )
            max_new_tokens = min(max_new_tokens, context_size - prompt_token_count)
        options: dict[str, Any] = {
            "max_new_tokens": max_new_tokens,
            "max_time": self._target.timeout,  # frees the thread after the timeout
            "do_sample": request.temperature != 0,
        }
        if request.temperature:
            options["temperature"] = request.temperature
        return options | self._target.parameters
