"""The experiment, activity by activity. The experimenter speaks in `say`, the colleague in `ask`.

The base is 0.0984 M. Flask 1 (0.5105 g of KHP, 204.22 g/mol) needs 25.40 mL and is given 25.90.
Flask 2 (0.4901 g) needs 24.40 mL and is given that.
"""

import moves as m
from bench import BURETTE_X, EMPTY_ML
from script import Beat, ask, say, work

INTRO = [
    work(m.over(0.8)),
    say(
        "Today we're going to find the exact concentration of this bottle of sodium hydroxide.",
        m.show("base"),
    ),
    ask("The label already says 0.1 molar, doesn't it?", m.cut("bottle")),
    say("It says roughly 0.1, and that's as far as I trust it."),
    say("The pellets soak up water and carbon dioxide from the air, so you can never weigh them accurately."),
    say(
        "This is potassium hydrogen phthalate, or KHP, a very pure and stable acid.",
        m.cut("balance") + m.show("jar"),
    ),
    say("One mole of it reacts with exactly one mole of hydroxide."),
    ask("So we're measuring the base against the acid.", m.cut("wide")),
    say("Yes, our goal is to titrate two weighed samples, and get the concentration to three digits."),
]

WEIGHING = [
    say("I'll start by weighing about half a gram into each flask.", m.cut("balance") + m.door(1)),
    work(m.onto_pan("flask1", 98.3127)),
    ask("No weighing paper?"),
    say("I weigh straight into the flask, because then nothing can get left behind in a transfer."),
    say("Zero the balance, and in it goes, a little at a time.", m.door(0) + m.tare() + m.door(1)),
    work(m.now(jar={"capped": False}) + m.take("spatula") + m.scoop("flask1", 0.2264)),
    ask("Why half a gram?", m.scoop("flask1", 0.4318)),
    say(
        "That should take about 25 milliliters, so one filling of the burette is plenty.",
        m.scoop("flask1", 0.5109),
    ),
    work(m.put_back("spatula")),
    say(
        "I'm shutting the door before I read it, since even a small draft moves the last digit.",
        m.door(0) + m.over(0.8, grams=0.5102) + m.over(1.2, grams=0.5105),
    ),
    say("That's settled now, at 0.5105 grams."),
    work(m.write(1, 1.5)),
    say(
        "I'll weigh the second sample now, so it's ready when we come to the careful run.",
        m.cut("balance") + m.door(1) + m.off_pan("flask1", 98.3127),
    ),
    work(m.onto_pan("flask2", 2.7331) + m.door(0) + m.tare() + m.door(1)),
    ask("Does it have to match the first one?", m.take("spatula") + m.scoop("flask2", 0.2871)),
    say("No, it only has to be known exactly.", m.scoop("flask2", 0.4901)),
    work(m.put_back("spatula") + m.now(jar={"capped": True}) + m.door(0)),
    say("And that one is 0.4901."),
    work(
        m.write(2, 1.5) + m.cut("balance") + m.door(1) + m.off_pan("flask2", 101.0458) + m.door(0) + m.tare()
    ),
]

DISSOLVING = [
    say("Next, each flask gets about 50 milliliters of distilled water.", m.cut("flasks")),
    say(
        "I'm running it down the neck, to wash in any crystals that stuck on the way.",
        m.squirt("flask1", 282, 380, 0.27, 4),
    ),
    ask("You aren't measuring that very carefully.", m.squirt("flask2", 362, 380, 0.27, 3)),
    say("I don't need to, because water doesn't change how much acid is in the flask."),
    work(m.take("flask1") + m.swirl(4, flask1={"solid": 0.45})),
    say("There are still a few crystals on the bottom, so that isn't ready."),
    say(
        "Any solid left over would keep dissolving later, and give me a false end point.",
        m.swirl(5, flask1={"solid": 0}),
    ),
    work(m.let_go() + m.take("flask2") + m.swirl(6, flask2={"solid": 0}) + m.let_go()),
    say("Good, both of them are completely clear."),
]

RINSING = [
    say(
        "Now I'm going to rinse the burette with a little of the base.",
        m.cut("wide") + m.place("waste", BURETTE_X, 404),
    ),
    ask("I washed it this morning, you know.", m.fit_funnel() + m.let_go()),
    say("That's just the trouble, it's still wet inside, and that water would dilute the base."),
    say("Keep your goggles on while I pour, because even dilute hydroxide can damage your eyes."),
    work(m.fill_burette(47, 1.5, 0.72) + m.remove_funnel()),
    say("I tip it almost flat and roll it, so the liquid touches the whole wall.", m.roll_burette()),
    say("Then it all goes out through the tip, into the waste.", m.cut("tip") + m.drain(EMPTY_ML, 3, 0.07)),
    say("It drained without leaving any beads on the glass, so the burette is clean."),
]

FILLING = [
    say(
        "The tap is closed, and I'm filling it to just above the zero mark.",
        m.cut("wide") + m.fit_funnel() + m.let_go(),
    ),
    work(m.now(bubble=0) + m.fill_burette(-2, 5, 0.62)),
    say("The cap goes straight back on, or the base will pick up carbon dioxide and get weaker."),
    say("And the funnel comes out, so it can't drip in after I've taken a reading.", m.remove_funnel()),
]

BUBBLE = [
    ask("Hang on, is that air, just under the tap?", m.cut("tap")),
    say("Well spotted, there's a bubble trapped in the tip."),
    say("If it came out during a run, I'd be counting its volume as base that never reached the flask."),
    say("I'll open the tap all the way, and a fast stream should push it out."),
    work(m.drain(-0.9, 1.2, 0.08, bubble=0.4)),
    ask("It moved, but it's still there."),
    say("Once more, then.", m.drain(0.4, 1.4, 0.1, bubble=1)),
    say("That's got it, the tip is full all the way down."),
]

FIRST_READING = [
    say(
        "I get my eye level with the liquid, because from above or below the scale reads wrong.",
        m.cut("top", True),
    ),
    say("With a clear solution, you always read the bottom of the meniscus."),
    ask("Don't you want it exactly on zero?"),
    say("There's no need, we only use the difference between two readings."),
    say("So we're starting from 0.40."),
    work(m.write(3, 1.2)),
    say(
        "I'll set a white tile on the stand now, which will help us see a faint color later on.",
        m.cut("wide") + m.take("waste") + m.put_back("waste") + m.place("tile", BURETTE_X, 462),
    ),
]

INDICATOR = [
    say(
        "Each flask gets three drops of phenolphthalein.",
        m.cut("flasks") + m.take("dropper") + m.carry("dropper", 424, 400),
    ),
    work(m.add_indicator("flask1")),
    say(
        "I'm doing both now, so I can't forget the second one and run right past its end point.",
        m.add_indicator("flask2"),
    ),
    ask("Nothing happened.", m.carry("dropper", 424, 400) + m.put_back("dropper")),
    say("Nothing should, it's colorless in acid, and only turns pink above a pH of about eight."),
    say("I keep it to three drops, because the indicator is a weak acid and uses up a little base itself."),
]

ROUGH_RUN = [
    say(
        "This first run will be a quick one, just to find out roughly where the end point is.",
        m.cut("wide") + m.place("flask1", BURETTE_X, 372),
    ),
    say(
        "Left hand on the tap, right hand on the flask.",
        m.cut("tip", True) + m.take("tap", "left") + m.take("flask1"),
    ),
    say(
        "I swirl the whole time, so the base meets all of the acid instead of sitting in one spot.",
        m.over(0.3, swirl=1) + m.run(11, 8, flask1={"fill": 0.31}),
    ),
    work(m.run(18, 5, flask1={"fill": 0.34, "flash": 0.6})),
    ask("Oh, I saw some pink there!", m.over(1) + m.fade("flask1", 1.5)),
    say("It vanished almost at once, so there's still plenty of acid left."),
    work(m.run(23, 4, flask1={"fill": 0.36, "flash": 1}) + m.fade("flask1", 2.5)),
    ask("That one lasted a bit longer, should you slow down?"),
    say("I think there's room for one more good squirt."),
    work(
        m.run(25.3, 1.8, flask1={"flash": 1})
        + m.run(26.3, 0.8, flask1={"fill": 0.38, "pink": 0.6})
        + m.fade("flask1", 3, 1)
    ),
    say("Ah, no, there wasn't.", m.let_go("left") + m.let_go()),
    say("That deep pink isn't going to fade, so I've gone well past the end point."),
    ask("Is it wasted, then?"),
    say("It can't go into the result, but it does tell me where to slow down next time."),
    say("The burette reads 26.30, so that run took 25.90 milliliters."),
    work(m.write(6, 4)),
    say("The second sample is a little lighter, so I expect it to turn somewhere between 24 and 25."),
]

REFILLING = [
    say(
        "I'll keep this flask on the bench, to compare the color with the next one.",
        m.cut("wide") + m.take("flask1") + m.put_back("flask1"),
    ),
    say(
        "And I'm topping up, since what's left might run below the scale before we finish.",
        m.fit_funnel() + m.let_go(),
    ),
    work(m.fill_burette(0.2, 3.5, 0.57) + m.remove_funnel()),
    say("Funnel out, eye level again, and this time it's 0.20.", m.cut("top", True) + m.over(4)),
    work(m.write(7, 1.2)),
]

CAREFUL_RUN = [
    say(
        "I'll run it in quickly as far as 23, and then creep up on it.",
        m.cut("wide") + m.place("flask2", BURETTE_X, 372),
    ),
    work(
        m.cut("tip", True)
        + m.take("tap", "left")
        + m.take("flask2")
        + m.over(0.3, swirl=1)
        + m.run(23, 11, flask2={"fill": 0.36, "flash": 0.7})
        + m.fade("flask2", 2)
        + m.let_go()
    ),
    say(
        "I'm washing down the walls, because any base that splashed up there "
        "has been counted but hasn't reacted.",
        m.squirt("flask2", BURETTE_X, 372, 0.39, 3),
    ),
    say(
        "Now just a little at a time.",
        m.take("flask2") + m.run(23.8, 1.5, 0.5, flask2={"flash": 0.9}) + m.fade("flask2", 2),
    ),
    work(m.run(24.45, 1.5, 0.5, flask2={"flash": 1, "fill": 0.4}) + m.fade("flask2", 4)),
    say("The pink is taking several seconds to clear now, which means we're very close."),
    say("From here it's single drops, or I'll overshoot again."),
    work(m.add_drop("flask2", 24.5) + m.fade("flask2", 4)),
    ask("How much is one drop?", m.add_drop("flask2", 24.55)),
    say("About a twentieth of a milliliter, and right now that's enough to tip it.", m.fade("flask2", 6)),
    say("Gone again, but only just."),
    work(m.add_drop("flask2", 24.6) + m.fade("flask2", 4, 0.24) + m.let_go("left") + m.let_go()),
    ask("It's staying, is that it?"),
    say("Maybe, but I'll give it thirty seconds, in case some acid hasn't mixed in yet."),
    work(m.over(2) + m.take("flask2") + m.swirl(4) + m.let_go() + m.over(2)),
    ask("What if we waited ten minutes?"),
    say("It would fade anyway, as carbon dioxide from the air slowly makes the solution more acidic."),
    work(m.over(4)),
    say("Still a faint pink all the way through, so that is our end point."),
    say("And the burette says 24.60."),
    work(m.cut("wide") + m.take("flask2") + m.put_back("flask2")),
    ask("Next to the first one, it hardly looks pink at all.", m.cut("flasks")),
    say("That's what we want, the paler it is, the less extra base went in."),
]

CALCULATING = [
    say("Take away the starting reading, and we used 24.40 milliliters.", m.write(10, 4)),
    say("The mass, divided by the molar mass, gives 2.400 millimoles of acid.", m.write(11, 5)),
    say("Divide that by the volume, and the base is 0.0984 molar.", m.write(12, 5)),
    ask("A little under what the label says."),
    say("Less than two percent under, which is just what I'd expect from damp pellets."),
    say(
        "One good run isn't proof, though, so tomorrow we'll do two more and see if they agree.",
        m.write(13, 3),
    ),
]

CLEARING_UP = [
    say("Before we go, I'm draining the burette.", m.cut("wide") + m.place("waste", BURETTE_X, 404)),
    say(
        "Hydroxide left standing in it would attack the glass, and could seize up the tap.",
        m.drain(EMPTY_ML, 7, 0.34),
    ),
    ask("I'll rinse it out with water, and neutralize the waste."),
    say("Thank you, and that's us done for today.", m.over(4)),
]

SCREENPLAY: dict[str, list[Beat]] = {
    "Introducing the experiment": INTRO,
    "Weighing two samples of KHP": WEIGHING,
    "Dissolving the samples": DISSOLVING,
    "Rinsing the burette": RINSING,
    "Filling the burette and clearing a bubble": FILLING + BUBBLE,
    "Taking the first reading": FIRST_READING,
    "Adding the indicator": INDICATOR,
    "Titrating the first sample": ROUGH_RUN,
    "Refilling the burette": REFILLING,
    "Titrating the second sample": CAREFUL_RUN,
    "Calculating the concentration": CALCULATING,
    "Draining the burette": CLEARING_UP,
}
