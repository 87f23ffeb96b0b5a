"""Writes from_python.txt: python from_python.py REFERENCE_DATA > from_python.txt"""

import sys

import numpy as np
import scipy
import sklearn
import statsmodels.api as sm
from scipy import optimize, stats
from sklearn import linear_model, preprocessing


def emit(key, *values):
    print(key, *(f"{value:.15g}" for value in np.hstack(values)))


print("# SciPy", scipy.__version__, "scikit-learn", sklearn.__version__, "statsmodels", sm.__version__)
table = np.loadtxt(sys.argv[1] + "/tables/diabetes.tsv", skiprows=1)
X, y = table[:, :10], table[:, 10]
A = sm.add_constant(X)

ridge = linear_model.Ridge(alpha=300).fit(X, y)
emit("sklearn.ridge", ridge.intercept_, ridge.coef_)
net = linear_model.ElasticNet(alpha=2, l1_ratio=0.7, tol=1e-15, max_iter=10**6).fit(X, y)
emit("sklearn.net", net.intercept_, net.coef_)
emit("sklearn.powers", preprocessing.PolynomialFeatures(3, include_bias=False).fit_transform([[2, 3, 5]])[0])

lower, upper = np.r_[-np.inf, np.full(10, -1.0)], np.r_[np.inf, np.full(10, 5.0)]
emit("scipy.bounded", optimize.lsq_linear(A, y, (lower, upper), method="bvls", tol=1e-15).x)
emit("scipy.nnls", 0, optimize.nnls(X, y)[0])

huber = sm.RLM(y, A).fit(conv="coefs", tol=1e-13, maxiter=1000)
emit("statsmodels.huber", huber.params)
emit("statsmodels.huber_scale", huber.scale, huber.weights.sum())

for df in (1, 2.5, 30, 1e4, 9e5, 2e6, 1e9):
    emit(f"t.{df:.0f}", 2 * stats.t.sf([0.01, 1, 2.5, 8], df), stats.t.isf([0.25, 0.025, 5e-7], df))
emit("f", stats.f.sf(3, 5, 20), stats.f.sf(0.4, 7, 1000), stats.f.sf(2, 16, 1e9), stats.chi2.sf(1100, 1000))
for df in (4e6, 1e9):
    chi_squared = df + np.array([-0.01, 0.01, 6]) * np.sqrt(2 * df)
    emit(f"large.{df:.0f}", stats.chi2.sf(chi_squared, df), stats.f.sf(1 + np.array([-0.01, 3]) * np.sqrt(3 / df), df, 2 * df))
