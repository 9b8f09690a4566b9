#include "rankfold/graph/public/graph_options.h"

#include <map>

#include "rankfold/job/checkpoint_options.h"
#include "rankfold/job/layout_options.h"

namespace rankfold {

void GraphSource::declare(Options& options) {
  using Kind = GraphFormat::Kind;
  const auto set_format = [this](const std::string& name) {
    using TableKinds = TableFormat::Kind;
    const std::map<std::string, std::pair<Kind, TableKinds>> formats{
        {"edges", {Kind::edges, TableKinds::recognized}},
        {"adjacency", {Kind::adjacency, TableKinds::recognized}},
        {"wex", {Kind::wex, TableKinds::recognized}},
        {"mediawiki", {Kind::mediawiki, TableKinds::recognized}},
        {"csv", {Kind::edges, TableKinds::csv}},
        {"tsv", {Kind::edges, TableKinds::tsv}},
        {"jsonl", {Kind::edges, TableKinds::jsonl}},
        {"parquet", {Kind::edges, TableKinds::parquet}}};
    if (!formats.contains(name))
      throw UsageError(excerpt(name) +
                       " is not one of edges|adjacency|wex|mediawiki|csv|tsv|jsonl|parquet");
    std::tie(format.kind, format.table.kind) = formats.at(name);
  };
  options.add_parsed(
      "--format edges|adjacency|wex|mediawiki|csv|tsv|jsonl|parquet",
      "Default: edges, in any table. Wikipedia, Matrix Market and HDF5 are recognized", set_format);
  options
      .add("--source F", format.source,
           "The column that an edge leaves: a name, or a number from 1")
      .yields = true;
  options.add("--target F", format.target, "The column that it reaches").yields = true;
  options
      .add("--where CONDITION", format.where,
           "Only the edges whose rows meet it, as in \"year >= 2020\"")
      .yields = true;
  detail::declare_layout(options, format.table);
  options.flag("--undirected", format.undirected, "Add each edge's reverse");
  options.add("--vertices FILE", vertices, "Add the vertices listed here, even without edges");
  options.add("--vertex-field F", format.vertex_field, "Their column. Default: id, or the first")
      .yields = true;
  options.add("--redirects FILE", redirects,
              "Wikipedia: rows that end in a title and its destination");
  options.choice("--missing-links", format.keep_missing_links, {{"drop", false}, {"keep", true}},
                 "Wikipedia: links to no article");
}

void GraphSource::declare_weight(Options& options) {
  options.add("--weight F", format.weight,
              "The column of the edges' weights; `value` in Matrix Market and HDF5");
  options.choice("--decimal", format.table.decimal,
                 {{"point", DecimalMark::point}, {"comma", DecimalMark::comma}},
                 "The weights' decimal mark. Default: found in each file");
}

void SuperstepOptions::declare(Options& options) {
  source.declare(options);
  detail::declare_checkpointing(options, checkpointing, "Iterations");
}

}  // namespace rankfold
