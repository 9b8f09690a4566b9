#pragma once

// The public API.

#include "rankfold/base/public/strings.h"
#include "rankfold/dataset/public/tally.h"
#include "rankfold/dataset/public/window.h"
#include "rankfold/encoding/public/exact_sum.h"
#include "rankfold/graph/public/graph_job.h"
#include "rankfold/job/public/job.h"
#include "rankfold/job/public/run.h"
#include "rankfold/output/public/csv.h"
#include "rankfold/plot/public/plot.h"
#include "rankfold/text/public/matcher.h"
#include "rankfold/text/scan.h"
