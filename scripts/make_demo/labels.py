"""The model-labelled spans: labels, then a quote from the screenplay. An ellipsis stands for the middle."""

GOAL = "GOAL"
PLAN = "PLAN"
ACTION = "ACTION"
ASSESSMENT = "ASSESSMENT"
REASON = "INTENT_REASONING"
RISK = "RISK_MANAGEMENT"
KNOWLEDGE = "KNOWLEDGE"

SPANS = [
    ([GOAL], "Today we're going … sodium hydroxide."),
    ([KNOWLEDGE], "The pellets soak up … accurately."),
    ([KNOWLEDGE], "This is potassium … mole of hydroxide."),
    ([GOAL], "our goal is … three digits."),
    ([ACTION], "I'll start by weighing … each flask."),
    ([REASON], "I weigh straight … transfer."),
    ([ACTION], "Zero the balance, … at a time."),
    ([RISK], "I'm shutting the door … last digit."),
    ([PLAN], "I'll weigh the second … careful run."),
    ([ACTION], "each flask gets about … distilled water."),
    ([REASON], "I'm running it down … on the way."),
    ([KNOWLEDGE], "water doesn't change … in the flask."),
    ([ASSESSMENT, RISK], "There are still a few … false end point."),
    ([ACTION], "Now I'm going to rinse … of the base."),
    ([REASON], "it's still wet inside, … dilute the base."),
    ([ACTION], "I tip it almost flat and roll it,"),
    ([REASON], "I tip it almost flat … whole wall."),
    ([ACTION], "I'm filling it … zero mark."),
    ([RISK], "And the funnel comes out, … taken a reading."),
    ([ASSESSMENT, RISK], "there's a bubble trapped … reached the flask."),
    ([ACTION], "I'll open the tap all the way,"),
    ([RISK], "I get my eye level … reads wrong."),
    ([KNOWLEDGE], "With a clear solution, … meniscus."),
    ([PLAN], "I'll set a white tile … later on."),
    ([ACTION], "Each flask gets three … phenolphthalein."),
    ([PLAN, RISK], "I'm doing both now, … its end point."),
    ([KNOWLEDGE], "it's colorless in acid, … about eight."),
    ([ACTION], "Left hand on the tap, … I swirl the whole time,"),
    ([REASON], "I swirl the whole time, … one spot."),
    ([ASSESSMENT], "It vanished almost … acid left."),
    ([ASSESSMENT], "That deep pink … past the end point."),
    ([ACTION], "The burette reads 26.30, … milliliters."),
    ([PLAN], "I'll keep this flask … the next one."),
    ([ACTION], "I'm washing down the walls,"),
    ([REASON], "I'm washing down the walls, … hasn't reacted."),
    ([ASSESSMENT], "The pink is taking … very close."),
    ([KNOWLEDGE], "About a twentieth of a milliliter,"),
    ([RISK], "I'll give it thirty seconds, … mixed in yet."),
    ([KNOWLEDGE], "It would fade anyway, … more acidic."),
    ([ASSESSMENT], "Still a faint pink … our end point."),
    ([ACTION], "Take away the starting … 0.0984 molar."),
    ([RISK], "I'm draining the burette. … seize up the tap."),
]
