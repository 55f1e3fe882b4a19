"""The model in training as it writes replies: with torch, or with trl's vLLM engine on the same GPU."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from chartside_agent.models import base_model
from chartside_agent.models.interface import Caution, Reply
from chartside_agent.models.manifest import OWN_AGENT
from chartside_agent.models.replies import without_thinking
from chartside_agent.models.spacing import unspaced
from chartside_agent.models.tool_calls import calls_in
from chartside_agent.training.learner import Learner, prompt_tokens
from chartside_agent.training.recipe import Recipe
from chartside_agent.training.rl.rollouts import Request, Sample
from chartside_agent.training.rl.sampling import sample


@dataclass(frozen=True)
class LearnerPolicy:
    learner: Learner
    recipe: Recipe
    ends: Sequence[int]
    """The tokens that end a reply."""
    vllm: Any = None
    """trl's `VLLMGeneration`, which trl keeps in step with the learner."""

    @property
    def caution(self) -> Caution:
        """What the loop will hold this model to when it is served."""
        return Caution(copies=self.recipe.base_model == base_model.NAME)

    def write(self, requests: Sequence[Request]) -> list[Sample | None]:
        rl, window = self.recipe.require_rl(), self.recipe.max_tokens
        prompts = {
            r: prompt_tokens(self.learner.tokenizer, r.messages, rl.thinking, r.tools) for r in set(requests)
        }
        room = {r: min(r.max_tokens, rl.reply_tokens, window - len(prompts[r])) for r in prompts}
        written = iter(self._generate([prompts[request] for request in requests if room[request] > 0]))
        return [self._sample(prompts[r], *next(written), room[r]) if room[r] > 0 else None for r in requests]

    def _generate(self, prompts: list[list[int]]) -> list[tuple[Sequence[int], Sequence[float]]]:
        if not prompts:
            return []
        if self.vllm:
            _, replies, logprobs, *_ = self.vllm.generate(prompts, images=None, num_generations=1)
            return [(reply, [top[0] for top in tops]) for reply, tops in zip(replies, logprobs, strict=True)]
        rl = self.recipe.require_rl()
        replies = sample(self.learner.model, prompts, rl.reply_tokens, rl.temperature, self.ends)
        return [(reply, ()) for reply in replies]

    def _sample(
        self, prompt: Sequence[int], tokens: Sequence[int], logprobs: Sequence[float], room: int
    ) -> Sample:
        tokens = list(tokens[:room])
        text = without_thinking(self.learner.tokenizer.decode(tokens, skip_special_tokens=True))
        text, calls = (unspaced(text), ()) if self.recipe.require_rl().agent == OWN_AGENT else calls_in(text)
        reply = Reply(text, len(prompt), len(tokens), cut_off=tokens[-1] not in self.ends, calls=calls)
        return Sample(reply, prompt, tokens, logprobs[:room])
