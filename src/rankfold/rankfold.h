#pragma once

// The public API.

#include "rankfold/base/strings.h"
#include "rankfold/comm/exact_sum.h"
#include "rankfold/formats/csv_writer.h"
#include "rankfold/job/graph_job.h"
#include "rankfold/job/job.h"
#include "rankfold/job/matrix.h"
#include "rankfold/job/plot.h"
#include "rankfold/job/product_sum.h"
#include "rankfold/job/run.h"
#include "rankfold/job/window.h"
#include "rankfold/mapreduce/tally.h"
#include "rankfold/text/matcher.h"
#include "rankfold/text/scan.h"
