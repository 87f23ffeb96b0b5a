"""The peers in Python. Answers the requests of peers.hpp, one line each."""

import sys
import time
import warnings

import numpy as np
import polars
import scipy.linalg
import scipy.optimize
import scipy.signal
import scipy.sparse.linalg
import statsmodels.api as sm
from sklearn import linear_model, preprocessing
from statsmodels.regression.rolling import RollingOLS
from statsmodels.stats.outliers_influence import OLSInfluence

warnings.simplefilter("ignore")
data = {}
PEERS = {}


def peer(prepare):
    """A peer prepares what is not to be timed, and returns the call that is."""
    PEERS[prepare.__name__] = prepare
    return prepare


def with_ones(X):
    return np.column_stack([np.ones(len(X)), X])


@peer
def onedal(X, y):
    from onedal.linear_model import LinearRegression

    return lambda: LinearRegression().fit(X, y).coef_


@peer
def onedal_streamed(X, y, chunk):
    from onedal.linear_model import IncrementalLinearRegression

    def run():
        model = IncrementalLinearRegression()
        for first in range(0, len(X), int(chunk)):
            model.partial_fit(X[first : first + int(chunk)], y[first : first + int(chunk)])
        return model.finalize_fit().coef_

    return run


@peer
def sklearn(X, y):
    return lambda: linear_model.LinearRegression().fit(X, y).coef_


@peer
def sklearn_parameters(X, y, intercept):
    def run():
        model = linear_model.LinearRegression(fit_intercept=bool(intercept)).fit(X, y)
        return np.r_[[model.intercept_] * int(intercept), model.coef_]

    return run


@peer
def statsmodels_parameters(X, y):
    return lambda: sm.OLS(y, X).fit().params


@peer
def numpy_normal_equation(X, y):
    ones = np.ones(len(X))

    def run():
        sums = ones @ X
        return np.linalg.solve(X.T @ X - np.outer(sums, sums / len(X)), y @ X - sums * y.mean())

    return run


@peer
def numpy_polynomial(X, y, degree):
    return lambda: np.polynomial.Polynomial.fit(X[:, 0], y, int(degree)).convert().coef


@peer
def summary(X, y):
    A = with_ones(X)

    def run():
        fit = sm.OLS(y, A).fit()
        return (fit.bse, fit.pvalues, fit.conf_int(), fit.rsquared_adj, fit.f_pvalue, fit.aic)[0]

    return run


@peer
def hc3(X, y):
    fit = sm.OLS(y, with_ones(X)).fit()

    def run():
        fit._cache.pop("cov_HC3", None)
        return np.sqrt(np.diag(fit.cov_HC3))

    return run


@peer
def newey_west(X, y, lags):
    fit = sm.OLS(y, with_ones(X)).fit()
    return lambda: fit.get_robustcov_results("HAC", maxlags=int(lags)).bse


@peer
def influence(X, y):
    fit = sm.OLS(y, with_ones(X)).fit()
    return lambda: OLSInfluence(fit).cooks_distance[0][-2000:]


@peer
def prediction_interval(X, y):
    A = with_ones(X)
    fit = sm.OLS(y, A).fit()
    return lambda: fit.get_prediction(A).conf_int(obs=True)[-2000:, 1]


@peer
def lowess(X, y, span, passes):
    return lambda: sm.nonparametric.lowess(y, X[:, 0], span, int(passes), return_sorted=False)[-2000:]


@peer
def transformer(X, y, kind):
    fitted = [
        preprocessing.PolynomialFeatures(3, include_bias=False),
        preprocessing.SplineTransformer(n_knots=5, knots="quantile", include_bias=False),
        preprocessing.OneHotEncoder(drop="first", sparse_output=False),
    ][int(kind)].fit(X)
    return lambda: fitted.transform(X)[:0]


@peer
def ridge(X, y):
    alphas = data["penalties"][:, 0] * len(X)
    return lambda: linear_model.RidgeCV(alphas=alphas).fit(X, y).coef_


@peer
def lasso(X, y):
    return lambda: linear_model.LassoCV(cv=5, eps=1e-4).fit(X, y).coef_


@peer
def nnls(X, y):
    return lambda: scipy.optimize.nnls(X, y)[0]


@peer
def rlm(X, y):
    A = with_ones(X)
    return lambda: sm.RLM(y, A).fit().params[1:]


@peer
def huber(X, y):
    return lambda: linear_model.HuberRegressor().fit(X, y).coef_


@peer
def rolling(X, y, window):
    A = with_ones(X)
    return lambda: RollingOLS(y, A, int(window)).fit(params_only=True).params[-1, 1:]


@peer
def lsmr(X, y, columns, tolerance):
    """X holds the row, the column and the value of each entry."""
    A = scipy.sparse.csr_array((X[:, 2], (X[:, 0].astype(np.int32), X[:, 1].astype(np.int32))), (len(y), int(columns)))
    return lambda: scipy.sparse.linalg.lsmr(A, y, atol=tolerance, btol=tolerance)[0]


HONG = "1 + trend + weekday * hour + (t1 + t2 + t3) * (month + hour)"


def load_frame(X):
    """X holds days and temperatures. The calendar's categories are made in advance."""
    import pandas

    time = pandas.to_datetime(np.round(X[:, 0] * 86400), unit="s")
    levels = {name: pandas.Categorical(getattr(time, name)) for name in ("month", "weekday", "hour")}
    return pandas.DataFrame({"trend": X[:, 0] - X[:, 0].mean(), "temperature": X[:, 1], **levels})


def with_powers(frame):
    z = (frame.temperature - frame.temperature.mean()) / frame.temperature.std()
    return frame.assign(t1=z, t2=z * z, t3=z * z * z)


@peer
def hong_tabmat(X, y):
    import tabmat

    frame = load_frame(X)

    def call():
        A = tabmat.from_formula(HONG, with_powers(frame), ensure_full_rank=True, include_intercept=True)
        theta = scipy.linalg.solve(A.sandwich(np.ones(len(y))), A.transpose_matvec(y), assume_a="pos")
        return A.matvec(theta)[-2000:]

    return call


@peer
def hong_formulaic(X, y):
    import formulaic

    frame = load_frame(X)

    def call():
        A = formulaic.model_matrix(HONG, with_powers(frame), output="sparse")
        return (A @ scipy.linalg.solve((A.T @ A).toarray(), A.T @ y, assume_a="pos"))[-2000:]

    return call


@peer
def savitzky_golay(X, y, window, degree):
    return lambda: scipy.signal.savgol_filter(y, int(window), int(degree))[-2000:]


@peer
def read_csv(X, y):
    return lambda: polars.read_csv("table.csv")[-2000:, -1].to_numpy()


def timed(call):
    """As `native` in harness.hpp."""
    start = time.perf_counter()
    answer = call()
    seconds = time.perf_counter() - start
    if seconds <= 0.25:
        while time.perf_counter() - start < 0.03:
            call()
        calls, start = 0, time.perf_counter()
        while time.perf_counter() - start < 0.03:
            call()
            calls += 1
        seconds = (time.perf_counter() - start) / calls
    return seconds, *np.ravel(answer)


prepared = {}
for line in sys.stdin:
    verb, name, *words = line.split()
    if verb == "load":
        data[name] = np.fromfile(name).reshape((int(words[0]), int(words[1])), order=words[2])
        prepared.clear()
        print(0, flush=True)
    else:
        if line not in prepared:
            prepared[line] = PEERS[name](data["X"], data["y"][:, 0], *map(float, words))
        print(*timed(prepared[line]), flush=True)
