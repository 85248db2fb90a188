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
from bowcli.similarity.adding import (
    MOST_TERMS,
    SPREAD,
    add_up,
    clear,
    load,
)
from bowcli.similarity.contenders import (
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
from bowcli.similarity.scoring import (
    Standing,
    Task,
    add_strangers,
    sort_results,
    standing_at,
)

SWEEP_STEPS, CHEAP_STEPS = 0.2, 0.04  # for each document: what a sweep is worth, and a trifle
LEAKY = 10  # a gate under this part of the needed total lets nearly all touched documents through
DOCUMENTS_A_STEP = 14  # with more touched documents than one in this many, all totals are swept
MOST_SCOUTED = 100  # with more results than this, the leaders teach too little
FIRST_SHARE, SCOUTED_SHARE = 1 / 24, 1 / 8  # the first round and the last scout, of all steps
SCOUT_GROWTH, GROWTH = 4.0, 1.7  # of the steps, from round to round
CAUTION = 1.5  # a winner must need this many times what the rest gives a typical document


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
    query, top, places, steps = task.query, task.goal.top, task.documents.places, terms.steps
    standing, last = standing_at(task, 0, task.goal.floor), min(query.size, MOST_TERMS)
    leaders = top + (top >> 2) + 2 if top <= MOST_SCOUTED else 0
    scouted = steps[last] * SCOUTED_SHARE if leaders else -1.0
    added, noted, gate = 0, 0, 1
    while added < last:
        enough = _enough(last, places, standing.least, index, heads, terms)
        budget = max(steps[added] * SCOUT_GROWTH, steps[last] * FIRST_SHARE)
        stop = _terms_within(steps, added, last, budget)
        is_scout = stop < enough and steps[stop] <= scouted
        if not is_scout:  # a few more terms can leave far fewer contenders
            cheap = steps[enough] + min(steps[enough] * 2.0, places * CHEAP_STEPS)
            budget = max(cheap, steps[added] * GROWTH if scouted < 0 else 0.0)
            stop, scouted = _terms_within(steps, added, last, budget), -1.0
        round = new_round(task, stop, is_scout, standing.least, index, heads, terms)
        least = int64(min(max(standing.least / query.unit, 0.0), 65535.0))
        gate = gate if is_scout else max(gate, round.faint)
        is_leaky = gate * LEAKY <= least or is_scout
        if (is_leaky and steps[stop] * DOCUMENTS_A_STEP > places) or round.most >= max(least, 1):
            noted = SPREAD  # in the second case, a document could win on the rest alone
        noted, added = add_up(query, added, stop, noted, gate, index, terms, sums), stop

        runs = find_tops(places, noted, round, sums)
        listed = list_from(
            leading_bound(leaders, runs, sums), 2 * leaders, runs, noted, round, sums
        )
        standing = score_listed(listed, is_scout, round, sums, task, standing)
        if is_scout:
            continue
        least = int64(min(max(standing.least / query.unit, 0.0), 65535.0))
        scoring = runs_from(least, 0, runs, sums) * task.documents.scoring_steps
        stop = _terms_within(steps, added, last, steps[added] * GROWTH)
        if added == last or scoring <= steps[stop] - steps[added]:
            listed = list_from(least, places, runs, noted, round, sums)
            standing = score_listed(listed, is_scout, round, sums, task, standing)
            break
    clear(
        added,
        SPREAD if steps[added] * DOCUMENTS_A_STEP > places else noted,
        places,
        index,
        terms,
        sums,
    )
    return standing


def _terms_within(steps: Int64s, added: int, last: int, budget: float) -> int:
    """How many terms take no more than the budget, but at least one more than were added."""
    stop = min(added + 1, last)
    while stop < last and steps[stop + 1] <= budget:
        stop += 1
    return stop


def _enough(last: int, places: int, least: float, index: Index, heads: Heads, terms: Terms) -> int:
    """How many terms to add up, so that the others give a document much less than it needs."""
    likely = last
    for added in range(last):
        if min(terms.rest_norms[added], terms.rest_peaks[added]) < least:
            further = terms.steps[added] - terms.steps[min(likely, added)]
            return added if further <= places * SWEEP_STEPS else likely  # it spares a sweep
        head = max(int64(index.grades[terms.columns[added]]) - heads.grade, 0)
        if terms.rest_norms[added] * CAUTION * heads.typical[head] < least:
            likely = min(likely, added)
    return likely


LOOPS = (search,)
