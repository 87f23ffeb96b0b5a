# The peers in R. Answers the requests of peers.hpp, one line each.
suppressWarnings(suppressMessages({library(glmnet); library(quantreg); library(data.table); library(fixest); library(mgcv)}))
data <- new.env()

# Each returns the call to time.
peers <- list(
  lasso_path = function(X, y) function() {
    path <- glmnet(X, y, lambda = data$penalties[, 1])
    path$beta[, ncol(path$beta)]
  },
  # X holds a row for each entry: its row, its column and its value.
  sparse_lasso_path = function(X, y, cols) {
    A <- Matrix::sparseMatrix(X[, 1] + 1, X[, 2] + 1, x = X[, 3], dims = c(length(y), as.numeric(cols)))
    function() {
      path <- glmnet(A, y, lambda = data$penalties[, 1])
      path$beta[, ncol(path$beta)]
    }
  },
  groups = function(X, y) {
    table <- data.table(X, y = y, label = as.integer(data$labels[, 1]))
    setDTthreads(0)
    function() tail(table[, .(slope = .lm.fit(cbind(1, V1, V2, V3, V4), y)$coefficients[5]), keyby = label]$slope, 2000)
  },
    # The slopes, and then their errors clustered by the first factor.
  effects = function(X, y, factors) {
    ids <- lapply(seq_len(as.numeric(factors)), function(k) as.integer(data$labels[, k]))
    names(ids) <- paste0("f", seq_along(ids))
    table <- data.frame(X, y, ids)
    formula <- as.formula(paste("y ~", paste0("X", seq_len(ncol(X)), collapse = "+"), "|", paste(names(ids), collapse = "+")))
    setFixest_nthreads(0)
    function() unlist(feols(formula, table, cluster = ~f1, notes = FALSE, warn = FALSE)$coeftable[, 1:2])
  },
  smooths = function(X, y, basis, predict = NULL) {
    table_of <- function(X) data.frame(X[, 1:4], g = factor(X[, 5]))
    table <- cbind(table_of(X), y)
    formula <- as.formula(paste("y ~ g +", paste0("s(X", 1:4, ", k = 20, bs = '", basis, "')", collapse = "+")))
    function() {
      model <- bam(formula, data = table, discrete = TRUE, nthreads = parallel::detectCores())
      if (is.null(predict)) model$sig2 else stats::predict(model, table_of(data$held_out), discrete = FALSE)
    }
  },
  quantile = function(X, y, tau, method) {
    A <- cbind(1, X)
    function() suppressWarnings(rq.fit(A, y, as.numeric(tau), method))$coefficients[-1]
  })

# The seconds that a call takes, and then its answer.
timed <- function(call) {
  start <- Sys.time()
  answer <- call()
  c(as.numeric(Sys.time() - start, units = "secs"), answer)
}

requests <- file("stdin", "r")
while (length(line <- readLines(requests, 1)) > 0) {
  words <- strsplit(line, " ")[[1]]
  if (words[1] == "load") {
    size <- as.numeric(words[3:4])
    data[[words[2]]] <- matrix(readBin(words[2], "double", prod(size)), size[1])
    cat("0\n")
  } else {
    call <- do.call(peers[[words[2]]], c(list(data$X, data$y[, 1]), words[-(1:2)]))
    gc()
    # As for the other peers, a short first call only warms up.
    once <- timed(call)
    cat(sprintf("%.17g", if (once[1] > 0.25) once else timed(call)), "\n")
  }
  flush(stdout())
}
