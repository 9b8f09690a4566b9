#pragma once

#include <rankfold/job/public/run.h>

// The built-in jobs, each in the file of its name.
namespace jobs {

rankfold::Command wordcount();
rankfold::Command cooccur();
rankfold::Command compare();
rankfold::Command contexts();
rankfold::Command authors();
rankfold::Command search();
rankfold::Command tdm();
rankfold::Command count();
rankfold::Command histogram();
rankfold::Command topk();
rankfold::Command traffic();
rankfold::Command dot();
rankfold::Command extract();
rankfold::Command graph();
rankfold::Command pagerank();
rankfold::Command components();
rankfold::Command streaming();

}  // namespace jobs
