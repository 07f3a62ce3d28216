"""What a comparison has found, in sentences."""

from judge.text.words import plural
from judge.workbench.evidence import Finding


def _amount(score: float) -> str:
    return f"{score:+,.0f}" if abs(score) >= 1000 else f"{score:+.3g}"


def _verdict_in_words(finding: Finding, new: str, old: str) -> str:
    is_clear = finding.score_verdict in ("better", "worse")
    by_score = " by score" if finding.by == "score" else ""
    if finding.by == "outcome" and is_clear and finding.verdict != finding.score_verdict:
        outcomes = {
            "same": f"equally good, to within {finding.margin:.0%}",
            "undecided": "too close to tell apart",
        }
        if finding.verdict in outcomes:
            scores = f"{new} scores clearly {finding.score_verdict} than {old}"
            return f"By outcome they are {outcomes[finding.verdict]}, but {scores}."
        return f"{new} is {finding.verdict} than {old} by outcome, though it scores {finding.score_verdict}."
    margin = _amount(finding.score_margin)[1:] if by_score else f"{finding.margin:.0%}"
    return {
        "better": f"{new} is better than {old}{by_score}.",
        "worse": f"{new} is worse than {old}{by_score}.",
        "same": f"{new} and {old} are equally good{by_score}, to within {margin}.",
        "undecided": f"It is too close to tell whether {new} is better than {old}{by_score}.",
    }[finding.verdict]


def in_words(finding: Finding, new: str, old: str, seats: int, has_field: bool) -> list[str]:
    """The verdict, the effect, and then its grounds."""
    if seats == 1:
        measure = "of the better score, per case"
    else:
        measure = "of opponents beaten" if has_field else "in games ahead less games behind"
    effect = f"The effect is {finding.effect:+.1%} {measure}"
    lead = "lead over its opponents" if has_field else "score"
    score = f"In {lead}, {new} gains {_amount(finding.score_difference)} a game"
    if finding.deterministic:
        advice = ""
        if not has_field:
            advice = " That says little about other opponents, so compare against a field too."
        grounds = (
            f"Every seed gave the same games, so only {finding.games} of the {finding.played} count.{advice}"
        )
        effect = f"{effect}, exactly."
        score = f"{score}, exactly."
    else:
        effect += f", with a 95% interval from {finding.low:+.1%} to {finding.high:+.1%}."
        score += f", with a 95% interval from {_amount(finding.score_low)} to {_amount(finding.score_high)}."
        grounds = (
            f"Of {plural(finding.ahead + finding.level + finding.behind, 'seed')}"
            f" ({plural(finding.games, 'game')}), {new} was"
            f" ahead on {finding.ahead:,}, level on {finding.level:,} and behind on {finding.behind:,}."
        )
    faults = "Neither had a fault."
    if finding.new_faults or finding.old_faults:
        games = plural(finding.new_faults, "game")
        faults = f"There were faults in {games} of {new}, and in {finding.old_faults:,} of {old}."
    verdict = _verdict_in_words(finding, new, old)
    return [verdict, effect, score, grounds, faults] if finding.score_verdict else [verdict, effect, grounds]
