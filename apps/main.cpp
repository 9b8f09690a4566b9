#include "jobs.h"

int main(int argc, char** argv) {
  return rankfold::run(argc, argv, {jobs::wordcount(), jobs::graph(), jobs::pagerank(), jobs::components(), jobs::streaming()});
}
