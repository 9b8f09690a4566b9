#pragma once

#include <rankfold/rankfold.h>

// The built-in jobs, each in the file of its name.
namespace jobs {

using namespace rankfold;

Command wordcount();
Command cooccur();
Command compare();
Command contexts();
Command authors();
Command search();
Command tdm();
Command clean();
Command dedup();
Command describe();
Command sql();
Command group();
Command filter();
Command sort();
Command join();
Command distinct();
Command sample();
Command count();
Command histogram();
Command topk();
Command traffic();
Command dot();
Command extract();
Command graph();
Command pagerank();
Command components();
Command paths();
Command degrees();
Command triangles();
Command communities();
Command cores();
Command betweenness();

std::vector<Command> all();  // in the order of --help

}  // namespace jobs
