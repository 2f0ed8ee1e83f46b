"""What cutting a page into zones, and putting them in order, goes by."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Zoning:
    """Distances are in ems. Odds are the natural logarithms of those that two level phrases are parts of one thing."""

    surest: float = 0.003
    """The least chance that the model is taken to give either answer."""
    gutter_odds: float = -2
    stacks_odds: float = -1
    columns_odds: float = 1
    ruled_columns_odds: float = 2
    unlevel_odds: float = -0.5
    answer_odds: float = 2
    in_turn_odds: float = 1
    """The file has the one straight after the other."""
    proved_odds: float = 4
    """The rules have them in one proved block."""
    change_odds: float = -4
    """A channel parts two things at one pair, and runs through one thing at the next."""
    least_chance_of_an_answer: float = 0.02
    """That a lone value answers the prose beside it."""

    believed_share: float = 0.8
    """Of a proved table that has no rules, the share that the model must take for a table."""
    failed_share: float = 0.3
    """Of what the model takes for a table, the share that must have failed the proof as text."""
    longest_blank: float = 10
    """Within a table."""
    under_its_heads: float = 2
    under_its_rows: float = 4
    sentence_words: int = 6
    head_lines: int = 3
    head_characters: int = 40

    mark_gap: float = 0.6
    marker_gap: float = 3
    set_in: float = 6
    """How far past its label's end an address may start."""
    under_a_text: float = 1.3
    under_a_title: float = 2.5
    under_a_line: float = 3.5
    """Lines that start flush with a lone one above them, as names do under "Yours sincerely"."""
    overhang: float = 3
    """A rule that reaches so far past two zones belongs to more than them."""

    address_lines: int = 8
    address_characters: int = 50
    larger_ratio: float = 1.1


ZONING = Zoning()
