# Rscript peers.R LEARNER FOLDER: fits FOLDER/table.csv's labelled rows and scores the others.
arguments <- commandArgs(trailingOnly = TRUE)
table <- read.csv(file.path(arguments[2], "table.csv"), stringsAsFactors = TRUE)
train <- table[!is.na(table$y), ]
test <- table[is.na(table$y), ]

if (startsWith(arguments[1], "C5.0")) {
  model <- C50::C5.0(train[names(train) != "y"], train$y, rules = arguments[1] == "C5.0 rules")
  leaves <- model$size
  # C5.0's own timer, which leaves out R's conversion of the table.
  seconds <- as.numeric(sub("(?s).*Time: ([0-9.]+).*", "\\1", model$output, perl = TRUE))
} else {
  set.seed(0)
  seconds <- system.time(model <- rpart::rpart(y ~ ., train, cp = 0))[["elapsed"]]
  model <- rpart::prune(model, model$cptable[which.min(model$cptable[, "xerror"]), "CP"])
  leaves <- sum(model$frame$var == "<leaf>")
}
probabilities <- predict(model, test, type = "prob")
write.csv(probabilities, file.path(arguments[2], "probabilities.csv"), row.names = FALSE)
cat(leaves, seconds, "\n")
