"""Fisher's irises, learned and predicted whole."""

from sklearn.datasets import load_iris
from sklearn.metrics import confusion_matrix

from streamnb import GaussianNB

X, y = load_iris(return_X_y=True)
model = GaussianNB()
model.learn_many(X, y)
predicted = model.predict_many(X)
print(f"accuracy {(predicted == y).mean():.2f}")
print(confusion_matrix(y, predicted))
