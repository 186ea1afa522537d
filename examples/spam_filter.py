"""A spam filter that seldom blocks a real message, on the SMS Spam Collection (Almeida and Gómez Hidalgo).

Reads SMSSpamCollection from the folder in PLAINBAYES_DATA, or else the current one. Writes spam.pbm.
"""

import os
from pathlib import Path

import plainbayes as pb

table = pb.read_table(Path(os.environ.get("PLAINBAYES_DATA", ""), "SMSSpamCollection"))
labels, messages = table.get_columns()

# Choose the threshold, on held-out messages, at which 99% of those blocked are spam.
result = pb.evaluate(pb.NaiveBayes(), messages, labels, precision=0.99, label="spam")
print(result, end="\n\n")

model = pb.NaiveBayes().fit(messages, labels)
result.threshold.apply(model)
model.save("spam.pbm")

new = ["You have won a free prize! Call now to claim it", "Are you free for lunch? Call me"]
print(pb.load("spam.pbm").explain(new, top=4))
