"""This module offers one deal at a time through PettingZoo's interface."""

from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from arena.rules import SEATS, STANDARD, Rules
from arena.rules.observations import ACTIONS, FEATURES, MOVES, observe
from arena.training.vector_env import VectorEnv


class SoloWhistEnv(AECEnv):  # type: ignore[misc]
    """In this environment an episode is a deal with any goulashes. `player_0` to `player_3` sit at N, E, S and W."""

    metadata: ClassVar = {"name": "solo_whist_v1", "render_modes": ["ansi", "human"], "is_parallelizable": False}

    def __init__(self, rules: Rules = STANDARD, render_mode: str | None = None) -> None:
        super().__init__()
        self.render_mode, self._env = render_mode, VectorEnv(1, rules=rules)
        self.possible_agents = [f"player_{int(seat)}" for seat in SEATS]
        self.action_spaces = {agent: spaces.Discrete(ACTIONS) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(0, 1, (FEATURES,), np.int8), action_mask=spaces.Box(0, 1, (ACTIONS,), np.int8)
            )
            for agent in self.possible_agents
        }

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self.agent_selection = self.possible_agents[self._env.reset(seed)[2][0]]
        self.deal = self._env.deals.as_deal(0)
        """This is the deal as it stands, hidden hands included."""
        self.agents = self.possible_agents[:]
        self.rewards, self._cumulative_rewards = dict.fromkeys(self.agents, 0), dict.fromkeys(self.agents, 0)
        self.terminations, self.truncations = dict.fromkeys(self.agents, False), dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}

    def observe(self, agent: str) -> dict[str, Any]:
        observations, masks = observe([self.deal.view(SEATS[self.possible_agents.index(agent)])])
        return {"observation": observations[0].view(np.int8), "action_mask": masks[0].astype(np.int8)}

    def step(self, action: int | None) -> None:
        if self.terminations[self.agent_selection]:
            self._was_dead_step(action)
            return
        _, _, seats, chips, done = self._env.step([int(action)])  # type: ignore[arg-type]
        self.deal.apply(MOVES[int(action)])  # type: ignore[arg-type]
        if done[0]:
            self.rewards = dict(zip(self.agents, chips[0].tolist(), strict=True))
            self.terminations = dict.fromkeys(self.agents, True)
            self._accumulate_rewards()
        else:
            self.agent_selection = self.possible_agents[seats[0]]
            self.deal = self._env.deals.as_deal(0) if self.deal.is_over else self.deal
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        if self.render_mode == "human":
            print(self.deal)
        return str(self.deal) if self.render_mode == "ansi" else None

    def close(self) -> None:
        """Do nothing, since the environment holds no resources."""
