#pragma once

// The public API.

#include "rankfold/base/strings.h"
#include "rankfold/comm/exact_sum.h"
#include "rankfold/job/graph_job.h"
#include "rankfold/job/job.h"
#include "rankfold/job/run.h"
#include "rankfold/text/scan.h"
