"""Each class has one row, and so no variance of its own. It borrows from the field's."""

from streamnb import GaussianNB

model = GaussianNB()
model.learn_many(
    [(12, 7), (10, 8), (10, 7.5), (15, 5), (16, 9), (18, 8)], [5.5, 6, 7, 6.5, 7.5, 10]
)
print("class", *model.predict_many([(5, 10)]))
