"""Small neural networks, and all that it takes to train them, in numpy."""

from itertools import pairwise
from pathlib import Path

import numpy as np
from features import INPUTS, KINDS, Array, Features

from arena.sdk.arrays import ACTIONS

WIDTHS = (256, 128)
_NEVER = np.float32(-1e4)


class Network:
    """Layers of rectified units, trained by Adam."""

    def __init__(self, weights: list[Array]) -> None:
        """A matrix and then a bias for each layer."""
        self.weights = [each.astype(np.float32) for each in weights]
        self._moments: list[Array] = []
        self._steps = 0

    @staticmethod
    def new(inputs: int, outputs: int, rng: np.random.Generator) -> "Network":
        weights = []
        for before, after in pairwise((inputs, *WIDTHS, outputs)):
            weights += [rng.normal(0, np.sqrt(2 / before), (before, after)), np.zeros(after)]
        weights[-2] *= 0.1
        return Network(weights)

    def layers(self, inputs: Array) -> list[Array]:
        """From the inputs to the outputs."""
        layers = [inputs.astype(np.float32)]
        for index in range(0, len(self.weights), 2):
            if index:
                np.maximum(layers[-1], 0, out=layers[-1])
            layers.append(layers[-1] @ self.weights[index])
            layers[-1] += self.weights[index + 1]
        return layers

    def learn(self, layers: list[Array], slope: Array, rate: float) -> None:
        """Take a step downhill. `slope` is that of each row's loss, by its outputs."""
        slope, gradients = (slope / len(slope)).astype(np.float32), list[Array]()
        for index in reversed(range(len(layers) - 1)):
            gradients[:0] = layers[index].T @ slope, slope.sum(axis=0)
            if index:
                slope = slope @ self.weights[2 * index].T
                slope *= layers[index] > 0
        self._moments = self._moments or [np.zeros((2, *each.shape), np.float32) for each in self.weights]
        self._steps += 1
        rate *= (1 - 0.995**self._steps) ** 0.5 / (1 - 0.9**self._steps)
        for weights, gradient, (mean, square) in zip(self.weights, gradients, self._moments, strict=True):
            # The tiny terms keep both from the numbers next to zero, on which a processor is very slow.
            mean += 0.1 * (gradient + 1e-20 - mean)
            square += 0.005 * (gradient * gradient + 1e-14 - square)
            weights -= rate * mean / np.sqrt(square)


class Policy:
    """A network for each kind of decision."""

    def __init__(self, networks: list[Network]) -> None:
        self.networks = networks

    @staticmethod
    def new(rng: np.random.Generator) -> "Policy":
        return Policy([Network.new(INPUTS, ACTIONS, rng) for _ in KINDS])

    @staticmethod
    def load(path: Path) -> "Policy":
        with np.load(path) as file:
            weights = list(file.values())
        each = len(weights) // len(KINDS)
        return Policy([Network(weights[kind * each : (kind + 1) * each]) for kind in KINDS])

    def save(self, path: Path) -> None:
        draft = path.with_suffix(".draft.npz")
        np.savez_compressed(draft, *(each.astype(np.float16) for net in self.networks for each in net.weights))
        draft.replace(path)

    def copy(self) -> "Policy":
        return Policy([Network(network.weights) for network in self.networks])

    def logits(self, features: Features) -> Array:
        return only_legal(by_kind(self.networks, features.inputs[:, :INPUTS], features.kinds), features.legal)


def by_kind(networks: list[Network], inputs: Array, kinds: Array) -> Array:
    outputs = np.empty((len(inputs), len(networks[0].weights[-1])), np.float32)
    for kind, network in enumerate(networks):
        if (rows := kinds == kind).any():
            outputs[rows] = network.layers(inputs[rows])[-1]
    return outputs


def only_legal(logits: Array, legal: Array) -> Array:
    return np.where(legal, logits, _NEVER)


def chances(logits: Array, legal: Array) -> Array:
    odds = np.exp(np.maximum(logits - logits.max(axis=1, keepdims=True), -20)) * legal
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))
