"""Play or not, by the weather. It has never been too overcast to play: a count of zero."""

from streamnb import CategoricalNB

DAYS = {"sunny": (3, 2), "overcast": (4, 0), "rainy": (2, 3)}


def chance(answer, sky, **settings):
    model = CategoricalNB(**settings)
    for weather, (yes, no) in DAYS.items():
        model.learn_one({"sky": weather}, "yes", w=yes)
        model.learn_one({"sky": weather}, "no", w=no)
    return model.predict_proba_one({"sky": sky})[answer]


print(f"P(yes | rainy) = {chance('yes', 'rainy', alpha=0):.2f}")
print(f"P(no | overcast) = {chance('no', 'overcast', alpha=0):.3f} unsmoothed")
for smoothing in ("laplace", "jelinek-mercer", "dirichlet", "absolute"):
    print(f"P(no | overcast) = {chance('no', 'overcast', smoothing=smoothing):.3f} {smoothing}")
