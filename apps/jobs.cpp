#include "jobs.h"

std::vector<rankfold::Command> jobs::all() {
  std::vector<Command> commands;
  const auto add = [&](std::string_view kind, std::initializer_list<Command> of_kind) {
    for (const Command& command : of_kind) commands.emplace_back(command).kind = kind;
  };
  add("Text", {wordcount(), search(), clean(), dedup(), tdm(), cooccur(), contexts(), compare(),
               authors()});
  add("Table", {sql(), group(), filter(), sort(), join(), distinct(), sample(), count(),
                histogram(), topk(), traffic(), dot(), extract(), describe()});
  add("Graph", {pagerank(), paths(), components(), communities(), cores(), betweenness(),
                triangles(), degrees(), graph()});
  add("Hadoop", {streaming_command()});
  commands.push_back(python_command());
  return commands;
}
