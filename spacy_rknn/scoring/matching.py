"""Pairing predicted character ranges with gold ones."""

from collections.abc import Set
from heapq import heappop, heappush

from ..annotations.records import Offsets


def match_overlapping(predicted: Set[Offsets], gold: Set[Offsets]) -> dict[Offsets, Offsets]:
    """Predicted to gold, one to one: equal ranges first, then as many that overlap as can be."""
    matches = {span: span for span in predicted & gold}
    sides = (predicted - gold, gold - predicted)
    by_start = [sorted(side, reverse=True) for side in sides]
    begun: list[list[tuple[int, int]]] = [[], []]  # heaps of (end, start)
    done: list[set[Offsets]] = [set(), set()]
    # The range that ends first takes, of those that reach it, the one that ends first.
    for end, start, own in sorted((e, s, i) for i, side in enumerate(sides) for s, e in side):
        if (start, end) in done[own]:
            continue
        done[own].add((start, end))
        other = 1 - own
        while by_start[other] and by_start[other][-1][0] < end:
            heappush(begun[other], by_start[other].pop()[::-1])
        while begun[other]:
            partner = heappop(begun[other])[::-1]
            if partner not in done[other]:
                done[other].add(partner)
                matches.update([(partner, (start, end)) if own else ((start, end), partner)])
                break
    return matches
