"""Writes tickets.csv: 1,000 made-up messages to a shop, without their topics, for the tutorial."""

import csv
import random
from pathlib import Path

THINGS = "kettle, desk lamp, radio, coffee grinder, backpack, keyboard, tent, printer, heater"
OPENINGS = (
    "",
    "",
    "Hello. ",
    "Good morning. ",
    "Sorry to bother you. ",
    "Second time I am writing. ",
)
ENDINGS = (
    "",
    " Could you look into it?",
    " Please let me know today if you can.",
    " I have shopped with you for years, and this is a first.",
    " It was meant as a birthday present.",
    " I tried the chat on your website, but nobody came.",
)
MESSAGES = {
    "billing": (
        "I was charged twice for the {}, and both payments have left my bank.",
        "The invoice for the {} shows more than the price on your website.",
        "My discount code was accepted, but I paid in full for the {}.",
        "Could I have a receipt with my company's name on it for the {}?",
        "My card was declined when I ordered the {}, although there is money on it.",
        "There is a fee on my statement that I do not recognise.",
        "I paid extra for next-day shipping on the {}, and want that charge back.",
    ),
    "delivery": (
        "The tracking page says that my {} came on Monday, but nothing is here.",
        "It has been two weeks, and there is still no sign of the {}.",
        "Can the {} go to my office instead? I am never home in the daytime.",
        "The courier left the {} with a neighbour, and did not say which one.",
        "Only one of my two parcels arrived. The {} is missing.",
        "Do you ship to the islands, and how long would the {} take?",
        "I paid for the {} ten days ago, and it has not even been sent.",
    ),
    "returns": (
        "The {} is not what I expected. How do I send it back?",
        "I would like to swap the {} for one in another colour.",
        "I posted the {} back last week. Has it reached you?",
        "The return label for the {} will not print.",
        "I ordered the {} by mistake, and have not opened the box.",
        "Can I bring the {} back to one of your shops and get my money there?",
    ),
    "faults": (
        "The {} worked for three days and then gave up.",
        "A piece broke off the {} the first time that I used it.",
        "There is a strange smell from the {}. Is it safe to use?",
        "The {} arrived with a crack down one side.",
        "Is the {} still under warranty? It has started to come apart.",
        "The replacement {} has the same defect as the one that I sent back.",
    ),
    "account": (
        "I cannot sign in, and the link to reset my password never arrives.",
        "How do I change the email address on my profile?",
        "Please close my account and delete what you know about me.",
        "Someone else seems to have logged in as me and looked at the {}.",
        "I have a new phone, so I no longer get the codes that you ask for.",
        "My order for the {} has vanished from my history since I changed my login.",
    ),
}


def tickets(count: int = 1000) -> list[tuple[str, str, str, str]]:
    """The id, channel, message and topic of each."""
    pick, rows = random.Random(0), []
    for number, topic in enumerate(pick.choices(list(MESSAGES), [5, 6, 3, 3, 2], k=count), 1001):
        middle = pick.choice(MESSAGES[topic]).format(pick.choice(THINGS.split(", ")))
        message = pick.choice(OPENINGS) + middle + pick.choice(ENDINGS)
        rows.append((f"T-{number}", pick.choice(["email", "web form", "app"]), message, topic))
    return rows


if __name__ == "__main__":
    with Path("tickets.csv").open("x", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("ticket", "channel", "message"), *(t[:3] for t in tickets())])
