"""How well each tool fits a task. FTS5 picks candidates, which are then scored idea by idea."""

import math
from difflib import get_close_matches
from typing import NamedTuple

from forecalld.search.index import Candidate, Index
from forecalld.search.task import Idea, ParsedTask, read_task
from forecalld.search.thesaurus import Phrase

CANDIDATES = 60
# How many index entries one look-up may rank. The commonest terms are left out to stay within it.
POSTINGS_BUDGET = 1500
MISSPELT = 0.7
MIN_MISSPELT_CHARS = 5
FURTHER_FORMS = 0.35
NAME_COVERED = 0.35
SERVER_NAMED = 0.4
SAME_ACTION, OTHER_ACTION = 1.1, 0.8
DEPRECATED = 0.85
NAMED_EXACTLY = 3.0


class ScoredTool(NamedTuple):
    relevance: float
    tool: Candidate


class _Wanted(NamedTuple):
    """One form of one of the task's ideas, and what a tool earns for having it in full strength."""

    idea: int
    form: Phrase
    points: float
    sureness: float


def matches(index: Index, text: str, at_least: int) -> list[ScoredTool]:
    """The tools that have anything in common with the task, best first."""
    task = read_task(text)
    counts = index.frequencies(term for idea in task.ideas for form in idea.forms for term in form)
    ideas = [_respelt(idea, index, counts) for idea in task.ideas]
    wanted = _wanted(ideas, counts, index.size)
    limit = max(CANDIDATES, at_least)
    own = {term for one in wanted if one.sureness == 1 for term in one.form}
    every = {term for one in wanted for term in one.form}
    ids = {
        *index.best(_rarest(own, counts, POSTINGS_BUDGET), limit // 2, main_only=False),
        *index.best(_rarest(own, counts, POSTINGS_BUDGET), limit // 2, main_only=True),
        *index.best(_rarest(every, counts, 2 * POSTINGS_BUDGET), limit, main_only=True),
    }
    if len(ids) < limit:
        ids.update(index.best(_rarest(every, counts, POSTINGS_BUDGET), limit, main_only=False))
    by_term: dict[str, list[_Wanted]] = {}
    for one in wanted:
        by_term.setdefault(one.form[0], []).append(one)
    scored = (ScoredTool(_score(tool, task, by_term), tool) for tool in index.candidates(ids))
    return sorted((match for match in scored if match.relevance), key=_best_first)


def _best_first(match: ScoredTool) -> tuple[float, str, str]:
    return -match.relevance, match.tool.server, match.tool.tool


def _respelt(idea: Idea, index: Index, counts: dict[str, int]) -> Idea:
    """A word that neither a tool nor the thesaurus has may be a slip for one that a tool has."""
    term = idea.said[0]
    is_lone_word = len(idea.places) == 1 and list(idea.forms) == [(term,)]
    if not is_lone_word or term in counts or len(term) < MIN_MISSPELT_CHARS:
        return idea
    near = get_close_matches(term, index.terms_starting(term[:2]), n=1, cutoff=0.82)
    counts |= index.frequencies(near)
    return idea._replace(forms={(found,): MISSPELT for found in near})


def _wanted(ideas: list[Idea], counts: dict[str, int], size: int) -> list[_Wanted]:
    def rarity(count: int) -> float:
        return math.log(1 + (max(size - count, 0) + 0.5) / (count + 0.5))

    wanted = []
    for number, idea in enumerate(ideas):
        found = {
            form: min(counts[term] for term in form)
            for form in idea.forms
            if all(term in counts for term in form)
        }
        # A rare synonym of a common word is no rarer an idea than the word.
        usual = found.get(idea.said, 0)
        for form, count in found.items():
            sureness = idea.forms[form]
            points = idea.weight * sureness * rarity(max(count, usual))
            wanted.append(_Wanted(number, form, points, sureness))
    return wanted


def _rarest(terms: set[str], counts: dict[str, int], budget: int) -> list[str]:
    kept: list[str] = []
    for term in sorted(terms, key=lambda term: (counts[term], term)):
        budget -= counts[term]
        if budget < 0 and kept:
            break
        kept.append(term)
    return kept


def _score(tool: Candidate, task: ParsedTask, by_term: dict[str, list[_Wanted]]) -> float:
    strengths = dict(zip(tool.terms.split(), tool.strengths, strict=True))
    offers = []
    for first in by_term.keys() & strengths.keys():
        for one in by_term[first]:
            strength = strengths[first]
            for term in one.form[1:]:
                strength = min(strength, strengths.get(term, 0))
            if strength:
                offers.append((one.points * strength / 100, one))
    # Each idea and each of the tool's terms counts in full only once, for its best pairing.
    total, met = 0.0, set()
    used: dict[str, float] = {}
    for points, one in sorted(offers, reverse=True):
        if one.idea in met or used.keys() >= set(one.form):
            total += points * FURTHER_FORMS
        else:
            total += points
            met.add(one.idea)
            used = dict.fromkeys(one.form, one.sureness) | used
    return total * _fit(tool, task, used)


def _fit(tool: Candidate, task: ParsedTask, used: dict[str, float]) -> float:
    """Favours a tool of the server named, of the kind asked for, whose name says nothing else."""
    name, server = tool.name_terms.split(), tool.server_terms.split()
    covered = sum([1 if term in task.verbs else used.get(term, 0) for term in name])
    named = sum([used.get(term, 0) for term in server])
    return (
        (NAMED_EXACTLY if task.terms.difference(server) == set(name) else 1)
        * (1 + NAME_COVERED * covered / (len(name) or 1))
        * (1 + SERVER_NAMED * named / (len(server) or 1))
        * _action_fit(set(tool.actions.split()), task.actions)
        * (DEPRECATED if tool.deprecated else 1)
    )


def _action_fit(done: set[str], asked: set[str]) -> float:
    if done & asked:
        return SAME_ACTION
    # People add to a thing by updating it, and the other way round.
    undecided = not done or not asked or done | asked == {"create", "update"}
    return 1.0 if undecided else OTHER_ACTION
