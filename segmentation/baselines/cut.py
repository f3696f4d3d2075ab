"""The Gibbs energy that the graph-cut methods share, and its exact minimum."""

import numpy as np

from gpu_kernels.backend import Array

# What is left of a bond across the strongest edge, so that outlines stay short there too.
DILUTION = 0.05
_RIGHT = np.array([[0, 0, 0], [0, 0, 1], [0, 0, 0]])


def contrast(color: Array) -> Array:
    """The squared step in colour from each cell to the right and to below: 2 x rows x columns."""
    steps = np.zeros((2, *color.shape[1:]), np.float32)
    steps[0, :, :-1] = np.square(np.diff(color, axis=2)).sum(0)
    steps[1, :-1] = np.square(np.diff(color, axis=1)).sum(0)
    return steps


def contrast_bonds(steps: Array, coherence: float, attenuation: Array | float = 0.0) -> Array:
    """What each cut costs: less where the step is large beside the usual one."""
    steepness = steps / ((1 + attenuation) * (float(steps.mean()) + 1))
    bonds: Array = DILUTION + (1 - DILUTION) * np.exp(-0.5 * steepness)
    return coherence * bonds


def min_cut(evidence: Array, bonds: Array) -> Array:
    """The mask that holds the most `evidence` (log-odds), less the bonds that its outline cuts."""
    import maxflow  # an extra, which the rest of this file does without

    graph = maxflow.GraphFloat(evidence.size, 2 * evidence.size)
    nodes = graph.add_grid_nodes(evidence.shape)
    for weights, direction in zip(bonds, (_RIGHT, _RIGHT.T), strict=True):
        graph.add_grid_edges(nodes, weights, direction, symmetric=True)
    graph.add_grid_tedges(nodes, np.maximum(-evidence, 0), np.maximum(evidence, 0))
    graph.maxflow()
    mask: Array = graph.get_grid_segments(nodes).view(np.uint8)
    return mask
