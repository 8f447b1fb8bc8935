"""Made-up messages on a few topics, which a real encoder tells apart."""

import csv
import io
from itertools import product

TOPICS = {
    "lost_card": ["I lost my card", "my card was stolen", "I cannot find my debit card"],
    "weather": ["will it rain", "the forecast says snow", "it was sunny and warm"],
    "cooking": ["I baked some bread", "the soup needs salt", "how long do I boil an egg"],
    "code_7": ["my dog barked", "the cat is asleep", "we fed the horses"],  # Only answers can teach this one.
}
LABELS = "lost_card\ta bank card is gone\nweather\ncooking\tfood and recipes\ncode_7\n"
WHEN = [
    "today",
    "yesterday",
    "on Monday",
    "at noon",
    "this week",
    "again",
    "in March",
    "last night",
    "just now",
    "then",
]


def rows(openings=("", "Well, ", "Hello, ")):
    return [
        (f"{opening}{text} {when}", label)
        for opening, when, (label, texts) in product(openings, WHEN, TOPICS.items())
        for text in texts
    ]


def table(found, header=("text", "label")):
    written = io.StringIO()
    csv.writer(written).writerows([header, *found])
    return written.getvalue()


def read(file):
    with file.open(encoding="utf-8-sig", newline="") as lines:
        return list(csv.reader(lines))
