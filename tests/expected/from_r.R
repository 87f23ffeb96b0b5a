# Writes from_r.txt: Rscript from_r.R REFERENCE_DATA > from_r.txt
suppressMessages({library(sandwich); library(glmnet); library(quantreg); library(splines)})
folder <- commandArgs(TRUE)[1]
emit <- function(key, values) cat(key, sprintf("%.15g", values), "\n")
cat("#", R.version.string, sapply(c("sandwich", "glmnet", "quantreg"), \(p) paste(p, packageVersion(p))), "\n")

describe <- function(key, X, y, w = NULL, intercept = TRUE) {
  X <- as.matrix(X)
  m <- if (intercept) lm(y ~ X, weights = w) else lm(y ~ X - 1, weights = w)
  s <- summary(m)
  put <- function(name, values) emit(paste0(key, ".", name), values)
  put("estimates", coef(m)); put("errors", coef(s)[, 2]); put("p", coef(s)[, 4])
  put("lower", confint(m, level = 0.9)[, 1]); put("covariance", vcov(m)[, 2])
  f <- s$fstatistic
  put("fit", c(s$sigma, s$r.squared, s$adj.r.squared, f[1], pf(f[1], f[2], f[3], lower.tail = FALSE), logLik(m), AIC(m), BIC(m)))
  for (type in paste0("HC", 0:3)) put(type, sqrt(diag(vcovHC(m, type))))
  slopes <- if (intercept) -1 else TRUE
  put("wald", coef(m)[slopes] %*% solve(vcovHC(m, "HC3")[slopes, slopes], coef(m)[slopes]) / ncol(X))
  put("newey_west", sqrt(diag(NeweyWest(m, lag = 7, prewhite = FALSE))))
  put("clustered", sqrt(diag(vcovCL(m, cluster = (seq_along(y) - 1) %% 13))))
  new <- list(X = 1.1 * X[1:3, ])
  put("confidence", predict(m, new, interval = "confidence")[, "upr"])
  put("prediction", predict(m, new, interval = "prediction", weights = if (is.null(w)) 1 else 1:3)[, "lwr"])
  put("leverage", hatvalues(m)[1:5]); put("studentized", rstudent(m)[1:5]); put("cook", cooks.distance(m)[1:5])
  r <- weighted.residuals(m)
  put("durbin_watson", sum(diff(r)^2) / sum(r^2))
  if (intercept) put("vif", diag(solve(cov.wt(X, if (is.null(w)) rep(1, length(y)) else w, cor = TRUE)$cor)))
  small <- if (intercept) lm(y ~ X[, 1], weights = w) else lm(y ~ X[, 1] - 1, weights = w)
  put("nested", unlist(anova(small, m)[2, c("F", "Pr(>F)")]))
}

# Seeded data of our own, which is written out too: correlated columns, a dummy and unequal variances.
set.seed(20270102)
n <- 65
X <- round(cbind(rnorm(n), runif(n, 10, 30), rbinom(n, 1, 0.3)), 2)
X <- cbind(X, round(X[, 1] + X[, 2] / 5 + rnorm(n, sd = 0.4), 2))
y <- round(as.vector(3 + X %*% c(1, 0.2, -1, 0.3) + filter(rnorm(n), 0.4, "recursive") * X[, 2] / 15), 2)
w <- round(runif(n, 0.5, 3), 1)
emit("seeded.data", cbind(X, y, w))
describe("seeded", X, y)
describe("seeded_weighted", X, y, w)
describe("seeded_origin", X, y, intercept = FALSE)
emit("seeded.net_origin", coef(glmnet(X, y, weights = w, lambda = 0.3, alpha = 0.4, intercept = FALSE,
                                      control = list(thresh = 1e-26, maxit = 1e8)))[, 1])

wine <- read.csv(file.path(folder, "tables/winequality-red.csv"), sep = ";")
describe("wine", wine[, 1:11], wine$quality)
diabetes <- read.delim(file.path(folder, "tables/diabetes.tsv"))
X <- as.matrix(diabetes[, 1:10]); y <- diabetes$Y
describe("diabetes_weighted", X, y, diabetes$AGE / 50)
air <- na.omit(read.csv(file.path(folder, "tables/airquality.csv")))
describe("air_origin", air[, c("Solar.R", "Wind", "Temp")], air$Ozone, intercept = FALSE)
cars <- na.omit(read.table(file.path(folder, "tables/auto-mpg.data"), na.strings = "?"))
describe("cars", cars[, 2:7], cars[, 1])

cycle <- read.csv(file.path(folder, "tables/mcycle.csv"))
emit("lowess.default", lowess(cycle$times, cycle$accel, delta = 0)$y)
emit("lowess.narrow", lowess(cycle$times, cycle$accel, f = 0.2, iter = 3, delta = 0)$y)
emit("lowess.plain", lowess(cycle$times, cycle$accel, f = 0.05, iter = 0, delta = 0)$y)
emit("spline", predict(lm(accel ~ ns(times, 6), cycle), list(times = c(-5, 10, 20.5, 33, 70))))

# glmnet scales y to unit variance, which changes the meaning of its ridge term, and scales the
# penalty factors to a mean of 1. docs/translation.md gives the conversion that the test applies.
net <- function(...) as.vector(coef(glmnet(X, y, ..., control = list(thresh = 1e-24, maxit = 1e8))))
emit("glmnet.lasso", net(lambda = 1.5))
emit("glmnet.net", net(lambda = 1.5, alpha = 0.4))
emit("glmnet.factors", net(lambda = 1.5, weights = diabetes$AGE, penalty.factor = c(0, 2, rep(1, 8))))
emit("glmnet.highest", glmnet(X, y)$lambda[1])
for (tau in c(0.1, 0.5, 0.9)) emit(paste0("quantile.", tau), coef(rq(y ~ X, tau)))
emit("quantile.weighted", coef(rq(y ~ X, 0.75, weights = diabetes$AGE)))
