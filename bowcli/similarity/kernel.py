"""The search loop. The same functions run as they are on a small job, and compiled on a large one.

A query adds up rough weights, which are always rounded up, to bound its product with every
document. Only a document whose bound could win, a *contender*, is scored exactly. Most of the
adding is in a few frequent terms, so it goes in rounds, rarest terms first:

1. The first rounds *scout*: they score the leading documents, to learn what a winner must reach.
2. By Cauchy-Schwarz, the remaining terms can add at most the query's norm in them times the
   document's. Once that is little, a round counts the contenders. If scoring them is quicker than
   another round, it does so and the search ends.
"""

from bowcli.loops.kinds import Int64s, int64
from bowcli.similarity.adding import SPREAD, add_up, clear, load
from bowcli.similarity.contenders import (
    Round,
    find_tops,
    leading_bound,
    list_from,
    new_round,
    runs_from,
    score_listed,
)
from bowcli.similarity.layout import (
    Documents,
    Goal,
    Heads,
    Index,
    Results,
    Side,
    Strangers,
    Sums,
    Terms,
)
from bowcli.similarity.planning import enough_terms, next_round, plan_of
from bowcli.similarity.scoring import Standing, Task, add_strangers, sort_results, standing_at

LEAKY = 10  # a gate under this part of the needed total lets nearly all touched documents through
DOCUMENTS_A_STEP = 14  # with more touched documents than one in this many, all totals are swept


def search(
    corpus: Side,
    documents: Documents,
    index: Index,
    heads: Heads,
    strangers: Strangers,
    queries: Side,
    goal: Goal,
    terms: Terms,
    sums: Sums,
    results: Results,
    number: int,
    chosen: Int64s,
    found: Int64s,
) -> int:
    """Sets how many results each chosen query has. Gives how many were done before room ran out."""
    used = 0
    for done in range(number):
        if used + goal.top > results.room:
            return done
        results.turn[0] += 1
        query = load(queries, chosen[done], used, index, terms, sums)
        task = Task(corpus, documents, query, goal, results)
        standing = add_strangers(task, strangers, _search_one(task, index, heads, terms, sums))
        sort_results(results, used, standing.size)
        found[done] = standing.size
        used += standing.size
        for place in range(query.size):
            terms.values[terms.columns[place]] = 0
    return number


def _search_one(task: Task, index: Index, heads: Heads, terms: Terms, sums: Sums) -> Standing:
    query, places, steps = task.query, task.documents.places, terms.steps
    standing, plan = standing_at(task, 0, task.goal.floor), plan_of(task, index, terms)
    added, noted, gate, has_tried = 0, 0, 1, False
    enough = enough_terms(plan, standing.least, index, heads, terms)
    while added < plan.last:
        stop, is_scout = next_round(plan, added, enough, has_tried, terms)
        round = new_round(task, stop, is_scout, standing.least, index, heads, terms)
        gate = gate if is_scout else max(gate, round.faint)
        if _needs_sweep(task, standing, round, gate, steps[stop]):
            noted = SPREAD
        noted = add_up(query, added, stop, noted, gate, index, terms, sums)
        added = stop

        # The leaders raise the floor, and so leave fewer contenders.
        runs = find_tops(places, noted, round, sums)
        leading = leading_bound(plan.leaders, runs, sums)
        listed = list_from(leading, 2 * plan.leaders, runs, noted, round, sums)
        standing = score_listed(listed, is_scout, round, sums, task, standing)
        enough = enough_terms(plan, standing.least, index, heads, terms)
        if is_scout:
            continue
        needed, has_tried = _needed(task, standing), True
        scoring = runs_from(needed, 0, runs, sums) * task.documents.scoring_steps
        stop, _ = next_round(plan, added, enough, has_tried, terms)
        if added == plan.last or scoring <= steps[stop] - steps[added]:
            listed = list_from(needed, places, runs, noted, round, sums)
            standing = score_listed(listed, is_scout, round, sums, task, standing)
            break
    is_spread = noted == SPREAD or steps[added] * DOCUMENTS_A_STEP > places
    clear(added, is_spread, places, index, terms, sums)
    return standing


def _needed(task: Task, standing: Standing) -> int:
    """The least bound with which a document could win."""
    return int64(min(max(standing.least / task.query.unit, 0.0), 65535.0))


def _needs_sweep(task: Task, standing: Standing, round: Round, gate: int, steps: int) -> bool:
    """Whether too many documents would be noted, or one could win on the remaining terms alone."""
    needed = _needed(task, standing)
    is_leaky = gate == 1 or gate * LEAKY <= needed
    notes_too_many = is_leaky and steps * DOCUMENTS_A_STEP > task.documents.places
    return notes_too_many or round.most >= max(needed, 1)


LOOPS = (search,)
