# usage: Rscript drive_batchtools.R FLAVOUR SCENE
options(batchtools.verbose = FALSE, batchtools.progress = FALSE)
library(batchtools)

words <- commandArgs(trailingOnly = TRUE)
patience <- as.numeric(Sys.getenv("TICKQ_TEST_PATIENCE", "60"))
resources <- list(queue = "workq", walltime = 600, memory = 4096)

# The only TORQUE template that batchtools ships loads one site's modules. These are its directives.
torque_template <- '#!/bin/bash
#PBS -N <%= job.name %>
#PBS -o <%= log.file %>
#PBS -l walltime=<%= resources$walltime %>,nodes=1:ppn=1,vmem=<%= resources$memory %>M
#PBS -q <%= resources$queue %>
#PBS -j oe
<%= if (array.jobs) sprintf("#PBS -t 1-%i", nrow(jobs)) else "" %>
Rscript -e \'batchtools::doJobCollection("<%= uri %>")\'
'
writeLines(torque_template, "torque.tmpl")

reg <- makeRegistry("registry", conf.file = NA)
reg$cluster.functions <- switch(words[1],
  torque = makeClusterFunctionsTORQUE("torque.tmpl", scheduler.latency = 0),
  sge = makeClusterFunctionsSGE("sge-simple", scheduler.latency = 0)
)

wait_until <- function(condition) {
  deadline <- Sys.time() + patience
  while (!condition()) {
    stopifnot(Sys.time() < deadline)
    Sys.sleep(0.1)
  }
}

finish <- function() waitForJobs(sleep = 0.2, timeout = patience)

# One job alone, and three as an array where the back end has arrays.
workflow <- function() {
  batchMap(function(first) sum((first + 0:24)^2), c(1, 26, 51, 76))
  submitJobs(1, resources)
  submitJobs(data.frame(job.id = 2:4, chunk = 1L), c(resources, chunks.as.arrayjobs = words[1] == "torque"))
  stopifnot(finish())
  wait_until(function() nrow(findOnSystem()) == 0)
  cat(reduceResults(`+`), any(grepl("Job terminated successfully", getLog(4))))
}

failure <- function() {
  batchMap(function(status) quit(status = status), 3)
  submitJobs(resources = resources)
  cat(suppressWarnings(finish()), nrow(findExpired()))
}

cancel <- function() {
  batchMap(function(mark) file.create(mark) && Sys.sleep(600), file.path(getwd(), "started"))
  submitJobs(resources = resources)
  wait_until(function() file.exists("started") && nrow(findRunning()) == 1)
  cat(killJobs()$killed)
  wait_until(function() nrow(findOnSystem()) == 0)
}

invisible(match.fun(words[2])())
