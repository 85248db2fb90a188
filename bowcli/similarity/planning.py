"""Chooses how many of a query's terms each round adds up. It affects only speed. See `kernel`."""

from typing import NamedTuple

from bowcli.loops.kinds import int64
from bowcli.similarity.adding import MOST_TERMS
from bowcli.similarity.layout import Heads, Index, Terms
from bowcli.similarity.scoring import Task

CHEAP_STEPS = 0.04  # so few further steps for each document are hardly noticed
SWEEP_STEPS = 0.2  # what a sweep costs for each document
MOST_SCOUTED = 100  # with more results than this, the leaders teach too little
WORTH_SCOUTING = 5  # adding up all terms must take this many times as long as scoring the leaders
FIRST_SHARE, SCOUTED_SHARE = 1 / 24, 1 / 8  # the first round and the last scout, of all steps
SCOUT_GROWTH, GROWTH = 4.0, 1.7  # of the steps, from round to round
CAUTION = 1.5  # a winner must need this many times what the rest gives a typical document
SMALLEST_CROWD = 8  # terms


class Plan(NamedTuple):
    """What holds for all of a query's rounds.

    A *crowd* is many terms of one grade that take most of the steps, such as a footer's words.
    No round ends inside it. A document's head would then still hold the terms that were added, so
    that its bound would grow looser with each.
    """

    last: int  # the number of terms that may be added up
    places: int
    leaders: int  # how many documents a round scores first
    scouts: bool
    crowd_start: int
    crowd_stop: int


def plan_of(task: Task, index: Index, terms: Terms) -> Plan:
    top, places, steps = task.goal.top, task.documents.places, terms.steps
    last = min(task.query.size, MOST_TERMS)
    leaders = top + (top >> 2) + 2 if top <= MOST_SCOUTED else 0
    scouts = 0 < WORTH_SCOUTING * leaders * task.documents.scoring_steps < steps[last]
    start = 0
    for stop in range(1, last + 1):
        if stop == last or index.grades[terms.columns[stop]] > index.grades[terms.columns[start]]:
            own_steps = steps[stop] - steps[start]
            if stop - start >= SMALLEST_CROWD and own_steps > max(steps[last] // 2, places):
                return Plan(last, places, leaders, scouts, start, stop)
            start = stop
    return Plan(last, places, leaders, scouts, last, last)


def next_round(
    plan: Plan, added: int, enough: int, has_tried: bool, terms: Terms
) -> tuple[int, bool]:
    """How many terms it ends with, and whether it scouts.

    No round scouts once one has tried to end the search.
    """
    steps, last = terms.steps, plan.last
    budget = max(steps[added] * SCOUT_GROWTH, steps[last] * FIRST_SHARE)
    stop = _terms_within(budget, added, last, terms)
    is_early = stop < enough and steps[stop] <= steps[last] * SCOUTED_SHARE
    is_scout = plan.scouts and is_early and not has_tried
    if not is_scout:
        # A few more terms than are enough can leave far fewer contenders.
        budget = steps[enough] + min(steps[enough] * 2.0, plan.places * CHEAP_STEPS)
        budget = max(budget, steps[added] * GROWTH if has_tried else 0.0)
        stop = _terms_within(budget, added, last, terms)
    if plan.crowd_start < stop < plan.crowd_stop:
        has_tried_before_crowd = has_tried and added == plan.crowd_start
        return plan.crowd_stop if has_tried_before_crowd else plan.crowd_start, False
    return stop, is_scout


def enough_terms(plan: Plan, least: float, index: Index, heads: Heads, terms: Terms) -> int:
    """How many terms to add up, so that the others give a document much less than it needs."""
    likely = plan.last
    for added in range(plan.last):
        if min(terms.rest_norms[added], terms.rest_peaks[added]) < least:
            further = terms.steps[added] - terms.steps[min(likely, added)]
            return added if further <= plan.places * SWEEP_STEPS else likely  # it spares a sweep
        head = max(int64(index.grades[terms.columns[added]]) - heads.grade, 0)
        if terms.rest_norms[added] * CAUTION * heads.typical[head] < least:
            likely = min(likely, added)
    return likely


def _terms_within(budget: float, added: int, last: int, terms: Terms) -> int:
    """How many terms take no more than the budget, but at least one more than were added."""
    stop = min(added + 1, last)
    while stop < last and terms.steps[stop + 1] <= budget:
        stop += 1
    return stop
