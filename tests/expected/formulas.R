# What R's lm finds for some formulas on seeded data. Run it in this folder; it writes formulas.csv
# and formulas.txt. Each line of the latter is a formula, a tab, its rank, its residual degrees of
# freedom, its R², its first 12 fitted values, and the sum of all of them times their row numbers.
library(splines)
library(sandwich)
set.seed(1)
n <- 72
d <- data.frame(x = round(rnorm(n, 3), 3), z = round(runif(n, 1, 9), 2), u = rpois(n, 2),
                f = sample(c("lo", "mid", "hi"), n, TRUE), g = sample(c("a", "b", "c", "d"), n, TRUE),
                h = sample(c("yes", "no"), n, TRUE), flag = runif(n) < 0.3, k = sample(c(2, 4, 10), n, TRUE),
                w = round(runif(n, 0.5, 3), 1))
d$g[d$f == "hi" & d$g == "b"] <- "a"  # an empty cell
d$nest <- paste0(d$f, sample(1:2, n, TRUE))
d$y <- round(20 + d$x + log(d$z) * (d$f == "lo") + rnorm(n), 3)
write.csv(d, "formulas.csv", row.names = FALSE, quote = FALSE)

# linreg's names for what R has, or spells out.
spline <- function(x, count) ns(x, count)
hinge <- function(x, knot, side = "above") pmax(if (side == "above") x - knot else knot - x, 0)
fourier <- function(x, period, harmonics) {
  angles <- outer(2 * pi * x / period, 1:harmonics)
  cbind(sin(angles), cos(angles))
}

right_sides <- c(
  "1", "x", "x + z", "x - 1", "0 + x", "-1 + x + z", "0 + x + 1", "f", "0 + f", "f + g", "0 + f + g",
  "0 + x + f", "f:g", "0 + f:g", "f * g", "f + f:g", "g + f:g", "f:x", "0 + f:x", "x + f:x", "f + f:x",
  "f * x", "0 + f * x", "x:z", "x * z", "x:z + x:f", "x:z:f", "f:g:h", "f * g * h", "f:g + g:h",
  "h + f:g:x", "(x + z + u)^2 - x:z", "(f + g + h)^2 - f:g", "(f + x + h)^3", "(f + g):x", "(f + h) * (x + z)",
  "f * g - f", "f * g - f - g - 1", "f + nest", "nest + f", ".", ". - w - nest", "(. - w - nest - g - k - u)^2",
  "x + x", "x^2", "x + I(x^2)", "I(x + z) + x + z", "I(-x^2 + 2^-z/3)", "log(z) + sqrt(u) + exp(x) + abs(x - 3)",
  "I(x > 3)", "0 + I(x > 3)", "I(u >= 2):z", "I(f == \"lo\") * x", "flag", "0 + flag", "flag:x", "factor(k)",
  "factor(k) * x", "k + factor(k)", "factor(u > 1):f", "poly(x, 3)", "0 + poly(x, 2)", "f:poly(x, 2)",
  "f * poly(z, degree = 3)", "poly(x, z, degree = 2)", "poly(x, 2):poly(z, 2)", "spline(z, 4)", "0 + spline(z, 3)",
  "h:spline(x, 3)", "hinge(z, 5) + hinge(z, 3, side = \"below\")", "fourier(z, 4, 2) * h")
formulas <- c(paste("y ~", right_sides), "log(y) ~ . - nest", "I(y/z) ~ f")

line <- function(key, numbers) paste0(key, "\t", paste(sprintf("%.12g", numbers), collapse = " "))
lines <- vapply(formulas, function(text) {
  model <- lm(as.formula(text), d)
  line(text, c(model$rank, model$df.residual, summary(model)$r.squared, fitted(model)[1:12], sum(fitted(model) * seq_len(n))))
}, "")

# Statistics of one weighted fit, under keys that start with #. Two-way errors take the factor of
# the fewer clusters for all three parts.
model <- lm(y ~ x * h + z, d, weights = w)
order <- c("(Intercept)", "x", "hyes", "z", "x:hyes")
errors <- function(covariance) sqrt(diag(covariance))[order]
two_way <- vcovCL(model, d[c("nest", "u")], type = "HC1", cadjust = FALSE, multi0 = FALSE)
fewest <- min(length(unique(d$nest)), length(unique(d$u)))
limits <- predict(model, d[1:3, ], interval = "prediction", weights = d$w[1:3])
writeLines(c(lines, line("#estimates", coef(model)[order]), line("#classical", errors(vcov(model))),
             line("#hc3", errors(vcovHC(model))), line("#clustered", errors(vcovCL(model, d$nest, type = "HC1"))),
             line("#two_way", errors(two_way * fewest / (fewest - 1))), line("#upper", limits[, "upr"]),
             line("#cooks", cooks.distance(model)[1:3]), line("#residuals", residuals(model)[1:3])),
           "formulas.txt")
