# What fixest, lm, lmtest and car find on a seeded panel, and on outside data if its folder is the
# argument. Run it in this folder; it writes panels.csv and panels.txt, and panels_reference.txt.
# Each line of those is a key, a tab, and numbers.
suppressMessages({library(fixest); library(lmtest); library(car)})
setFixest_notes(FALSE)
set.seed(2)
# Unbalanced, with singletons; the firms fall into two sets that no worker moves between; a
# worker's firms are all in one region.
sizes <- sample(1:7, 70, TRUE)
worker <- rep(seq_along(sizes), sizes)
n <- length(worker)
region <- worker %% 7
d <- data.frame(worker, region, firm = sample(1:9, n, TRUE) + 20 * (region > 3), year = sample(2001:2006, n, TRUE),
                kind = sample(c("a", "b", "c"), n, TRUE), x = round(rnorm(n) + worker / 40, 3), z1 = round(rnorm(n), 3),
                z2 = round(rnorm(n), 3), z3 = rpois(n, 3), w = round(runif(n, 0.5, 3), 1), born = 1950 + worker %% 30)
d$firm[c(5, 100)] <- c(98, 99)
shock <- rnorm(n)
d$e <- round(d$z1 + 0.5 * d$z2 + shock + d$firm / 9, 3)
d$e2 <- round(d$z3 - d$z1 + rnorm(n), 3)
d$y <- round(d$x - 2 * d$e + sin(worker) + d$year / 3 + shock * (1 + abs(d$x)), 3)
write.csv(d, "panels.csv", row.names = FALSE, quote = FALSE)

line <- function(key, numbers) paste0(key, "\t", paste(sprintf("%.12g", numbers), collapse = " "))

# Keys are "formula; weights; what". Coefficients are in linreg's order, with the endogenous last.
fixest_lines <- function(text, data, clusters, weights = "") {
  model <- feols(as.formula(text), data, weights = if (weights != "") data[[weights]] else rep(1, nrow(data)), fixef.tol = 1e-11, fixef.iter = 1e5)
  order <- order(startsWith(names(coef(model)), "fit_"))
  key <- function(what) paste(text, weights, what, sep = "; ")
  errors <- function(what, vcov) {
    table <- summary(model, vcov = vcov)$coeftable[order, , drop = FALSE]
    line(key(what), c(table[, 2], table[nrow(table), 4]))
  }
  lines <- c(line(key("fit"), c(nobs(model), r2(model, "r2"), coef(model)[order])), errors("classical", "iid"), errors("hc1", "hetero"))
  for (by in clusters) lines <- c(lines, errors(paste("by", by), vcov_cluster(as.formula(paste("~", sub(" ", "+", by))), vcov_fix = FALSE)))
  if (isTRUE(model$is_iv) || isTRUE(model$iv)) {
    stats <- fitstat(model, ~ ivf1 + sargan)
    lines <- c(lines, line(key("first stage"), unlist(lapply(stats[startsWith(names(stats), "ivf1")], `[[`, "stat"))))
    if (is.list(stats$sargan) && !is.na(stats$sargan$stat)) lines <- c(lines, line(key("sargan"), c(stats$sargan$stat, stats$sargan$p)))
  }
  lines
}

lm_lines <- function(text, data) {
  model <- lm(as.formula(text), data)
  key <- function(what) paste(text, "", what, sep = "; ")
  test <- function(found) c(found$statistic, found$p.value)
  c(line(key("sequential"), unlist(head(anova(model), -1)[c("Df", "Sum Sq", "Pr(>F)")])),
    line(key("by term"), unlist(head(suppressMessages(Anova(model)), -1)[c("Df", "Sum Sq", "Pr(>F)")])),
    line(key("breusch pagan"), test(bptest(model))), line(key("breusch godfrey"), test(bgtest(model, 3))))
}

by <- c("worker", "region", "year", "worker year", "firm region")
lines <- character()
for (weights in c("", "w")) {
  for (text in c("y ~ x + e | worker", "y ~ x + kind | worker + firm", "y ~ x + born + e | worker + firm + year",
                 "y ~ x | region + worker + year", "y ~ x | e ~ z1 + z2", "y ~ x | e ~ z1", "y ~ 1 | e + e2 ~ z1 + z2 + z3",
                 "y ~ x | worker + year | e ~ z1 + z2", "y ~ x | firm | e + e2 ~ z1 + kind + z3")) {
    lines <- c(lines, fixest_lines(text, d, by, weights))
  }
}
model <- lm(y ~ x * kind + e, d)
wald <- function(...) unlist(linearHypothesis(model, ..., test = "F")[2, c("F", "Pr(>F)")])
writeLines(c(lines, lm_lines("y ~ x * kind + e + factor(year)", d),
             line("#robust term", wald(c("x:kindb", "x:kindc"), white.adjust = "hc3")),
             line("#restrictions", wald(c("x + e = -1", "kindb = kindc")))), "panels.txt")

folder <- commandArgs(TRUE)
if (length(folder) == 1) {
  of_file <- function(name, lines_of) paste0(name, ": ", lines_of(read.csv(file.path(folder, "models", name))))
  writeLines(c(of_file("wagepan.csv", function(d) c(fixest_lines("lwage ~ expersq + married + union + educ | nr + year", d, c("nr", "nr year")),
                                                    lm_lines("lwage ~ educ * black + factor(year)", d))),
               of_file("fatalities.csv", function(d) fixest_lines("I(10000 * fatal/pop) ~ beertax | state + year", d, "state")),
               of_file("mroz.csv", function(d) fixest_lines("lwage ~ exper + expersq | educ ~ motheduc + fatheduc", d, "age"))),
             "panels_reference.txt")
}
