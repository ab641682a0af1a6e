"""The fast reader first; a likely failure goes on to the second reader (Han et al.)."""

from typing import NamedTuple

from services.orchestrator.readers import Readers
from shared.readings import Assessment, Attempt, Query, ReaderKind, Reading

SECOND_OPINION_FROM = 0.15
"""The failure probability from which a second reading is worth its time."""


class Finding(NamedTuple):
    reader: ReaderKind
    reading: Reading
    assessment: Assessment


async def best_finding(readers: Readers, query: Query, second_reader: ReaderKind) -> Finding:
    """The more credible reading. It may still be too doubtful to show."""
    fast = await readers.read(query, "fast")
    [alone] = await readers.assess([Attempt(query.question, fast)])
    if alone.trusted and alone.failure_probability < SECOND_OPINION_FROM:
        return Finding("fast", fast, alone)
    second = await readers.read(query, second_reader)
    of_second, of_fast = await readers.assess(
        [Attempt(query.question, second, fast), Attempt(query.question, fast, second)]
    )
    findings = Finding(second_reader, second, of_second), Finding("fast", fast, of_fast)
    return min(findings, key=lambda finding: finding.assessment.failure_probability)
