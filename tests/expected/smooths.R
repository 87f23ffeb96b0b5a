# What mgcv finds on seeded data, and on tables/mcycle.csv if the folder of outside data is the
# argument. Run it in this folder; it writes smooths.csv and smooths.txt, and smooths_reference.txt.
# Each line of those is a key, a tab, and numbers.
suppressMessages({library(mgcv); library(splines)})
set.seed(4)
n <- 700
d <- data.frame(x = round(rnorm(n), 2), z = round(rexp(n), 2), hour = round(runif(n, 0, 24), 1),
                g = factor(sample(c("a", "b", "c"), n, TRUE, c(6, 3, 1))), v = round(runif(n, 1, 3), 1),
                w = round(runif(n, 0.3, 3), 1), idle = round(runif(n), 2))
d$y <- round(with(d, sin(2 * x) * (1 + (g == "b")) + sqrt(z) + x * z / 3 + cos(hour * pi / 12) + v * x / 2 +
                    as.numeric(g) + rnorm(n, 0, 0.4 / sqrt(w))), 3)
write.csv(d, "smooths.csv", row.names = FALSE, quote = FALSE)
train <- d[1:400, ]
test <- d[-(1:400), ]

line <- function(key, numbers) paste0(key, "\t", paste(sprintf("%.9g", numbers), collapse = " "))

# The rule of docs/smooths.md.
knots_of <- function(x, count) {
  values <- sort(unique(x))
  t <- seq(0, 8 * count) / (8 * count)
  ranks <- unique(floor(t * t * (3 - 2 * t) * (length(values) - 1) + 0.5))
  edges <- values[ranks + 1]
  measures <- (diff(edges)^2 * diff(ranks))^(1 / 3)
  for (round in 1:64) measures <- pmin(measures, sum(measures) / (count - 1))
  approx(c(0, cumsum(measures)), edges, seq(0, sum(measures), length = count), rule = 2)$y
}
knots <- list(x = knots_of(train$x, 20), z = knots_of(train$z, 20), idle = knots_of(train$idle, 20),
              hour = min(train$hour) + seq(0, 24, length = 21))
exactly <- gam.control(epsilon = 1e-12, newton = list(conv.tol = 1e-11))

# The same model in mgcv: the residual SD and degrees of freedom; predictions and their errors.
same_fit <- function(key, model, rows) {
  found <- predict(model, rows, se.fit = TRUE)
  c(line(paste(key, "scale", sep = "; "), c(sqrt(model$sig2), model$df.residual)),
    line(paste(key, "predictions", sep = "; "), found$fit), line(paste(key, "errors", sep = "; "), found$se.fit))
}
# Rows from all over, and two beyond the data.
rows <- test[1:10, ]
rows$x[1:2] <- c(-5, 6)

same_formula <- function(text, formula, weights = "") {
  train$weight <- if (weights == "") 1 else train[[weights]]
  model <- gam(formula, data = train, weights = weight, knots = knots, method = "REML", control = exactly)
  key <- paste(text, weights, sep = "; ")
  terms <- predict(model, rows, type = "terms", se.fit = TRUE)
  c(same_fit(key, model, rows), line(paste(key, "df", sep = "; "), summary(model)$edf),
    if ("s(x)" %in% colnames(terms$fit)) line(paste(key, "curve", sep = "; "), c(terms$fit[, "s(x)"], terms$se.fit[, "s(x)"])))
}

# mgcv's own surfaces weigh their coefficients a little differently, so it is given these matrices.
natural_basis <- function(knots, x, derivative = 0) {
  all <- function(at, order) splineDesign(c(rep(knots[1], 3), knots, rep(max(knots), 3)), at, derivs = order)
  ends <- all(range(knots), 2)
  tied <- c(2, length(knots) + 1)
  free <- diag(length(knots) + 2)[, -tied]
  free[tied, ] <- -solve(ends[, tied], ends[, -tied])
  all(x, derivative) %*% free
}
roughness <- function(knots) {
  nodes <- rep(knots[-1] - diff(knots) / 2, 2) + c(-diff(knots), diff(knots)) / sqrt(12)  # Gauss's
  crossprod(natural_basis(knots, nodes, 2) * sqrt(rep(diff(knots) / 2, 2)))
}
same_surface <- function() {
  a <- knots_of(train$x, 8)
  b <- knots_of(train$z, 8)
  products <- function(data) tensor.prod.model.matrix(list(natural_basis(a, data$x), natural_basis(b, data$z)))[, -1]
  penalties <- list((roughness(a) %x% diag(8))[-1, -1], (diag(8) %x% roughness(b))[-1, -1])
  model <- gam(y ~ X, data = list(y = train$y, X = products(train)), paraPen = list(X = penalties), method = "REML", control = exactly)
  same_fit("surface", model, list(X = products(rows[-(1:2), ])))
}

# What a user of bam would write, with its own basis.
held_out <- function(text, formula) {
  model <- bam(formula, data = train, knots = list(hour = c(0, 24)))
  line(paste(text, "held out", sep = "; "), sqrt(mean((predict(model, test) - test$y)^2)))
}

writeLines(c(
  same_formula("y ~ smooth(x)", y ~ s(x, bs = "cr", k = 20)),
  same_formula("y ~ smooth(x) + smooth(z) + smooth(idle) + smooth(hour, period = 24) + g + v",
               y ~ s(x, bs = "cr", k = 20) + s(z, bs = "cr", k = 20) + s(idle, bs = "cr", k = 20) + s(hour, bs = "cc", k = 21) + g + v, "w"),
  same_formula("y ~ smooth(z) + smooth(x, by = g)", y ~ s(z, bs = "cr", k = 20) + s(x, bs = "cr", k = 20, by = g) + g),
  same_formula("y ~ smooth(hour, period = 24) + smooth(x, by = v)", y ~ s(hour, bs = "cc", k = 21) + s(x, bs = "cr", k = 20, by = v)),
  same_surface(),
  held_out("y ~ smooth(x) + smooth(z) + smooth(hour, period = 24) + g", y ~ s(x, k = 20) + s(z, k = 20) + s(hour, bs = "cc", k = 21) + g),
  held_out("y ~ smooth(x, by = g) + smooth(z) + v:x", y ~ s(x, k = 20, by = g) + g + s(z, k = 20) + v:x),
  held_out("y ~ smooth(x, z) + g", y ~ te(x, z, k = 8) + g),
  held_out("y ~ smooth(hour, x, period = 24) + g", y ~ te(hour, x, k = c(9, 8), bs = c("cc", "cr")) + g)), "smooths.txt")

folder <- commandArgs(TRUE)
if (length(folder) > 0) {
  crash <- read.csv(file.path(folder, "tables", "mcycle.csv"))
  model <- gam(accel ~ s(times, bs = "cr", k = 20), data = crash, knots = list(times = knots_of(crash$times, 20)), method = "REML", control = exactly)
  errors <- unlist(lapply(0:6, function(fold) {
    held <- seq_len(nrow(crash)) %% 7 == fold
    predict(bam(accel ~ s(times, k = 20), data = crash[!held, ]), crash[held, ]) - crash$accel[held]
  }))
  writeLines(c(same_fit("mcycle", model, data.frame(times = seq(0, 60, 5))), line("mcycle; held out", sqrt(mean(errors^2)))), "smooths_reference.txt")
}
