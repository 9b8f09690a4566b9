#include "jobs.h"

int main(int argc, char** argv) {
  using namespace jobs;
  return rankfold::run(argc, argv,
                       {wordcount(), cooccur(), compare(), contexts(), authors(), search(), tdm(),
                        count(), histogram(), topk(), traffic(), dot(), extract(), graph(),
                        pagerank(), components(), streaming_command()});
}
