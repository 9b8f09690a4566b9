#include "rankfold/columns/arrow/message.h"

#include <array>

namespace rankfold::detail {
namespace {

using NodeCounts = std::array<std::uint64_t, 4>;

std::size_t aligned_for_arrow(std::size_t offset) { return (offset + 15) / 16 * 16; }

void write_string(std::string_view bytes, Bytes& out) {
  out.append_fixed<std::uint64_t>(bytes.size());
  while (out.size() < aligned_for_arrow(out.size())) out.push_back(0);
  out.append(bytes);
}

void write_node(const ArrowNode& node, Bytes& out) {
  out.append_fixed(NodeCounts{node.length, node.nulls, node.buffers.size(), node.children.size()});
  write_string(node.format, out);
  write_string(node.name, out);
  for (const std::string_view buffer : node.buffers) write_string(buffer, out);
  for (const ArrowNode& child : node.children) write_node(child, out);
}

ArrowNode parse_node(std::string_view message, std::size_t& at) {
  const auto take_string = [&] {
    const auto size = load<std::uint64_t>(message.data() + at);
    at = aligned_for_arrow(at + sizeof size) + size;
    return message.substr(at - size, size);
  };
  const auto [length, nulls, buffers, children] = load<NodeCounts>(message.data() + at);
  at += sizeof(NodeCounts);
  ArrowNode node{std::string(take_string()), std::string(take_string()), length, nulls};
  while (node.buffers.size() < buffers) node.buffers.push_back(take_string());
  while (node.children.size() < children) node.children.push_back(parse_node(message, at));
  return node;
}

}  // namespace

void write_message(const ArrowNode& root, Bytes& out) {
  out.clear();
  write_node(root, out);
}

ArrowNode parse_message(std::string_view message) {
  std::size_t at = 0;
  return parse_node(message, at);
}

}  // namespace rankfold::detail
