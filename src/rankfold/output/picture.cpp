#include "rankfold/output/picture.h"

#include <fmt/format.h>

#include "rankfold/base/public/strings.h"
#include "rankfold/output/ordered/ordered_writer.h"
#include "rankfold/system/process.h"
#include "rankfold/text/public/characters.h"

namespace rankfold::detail {

std::string gnuplot_text(std::string_view text) {
  constexpr std::size_t longest = 90;
  std::string shown;
  for (std::size_t count = 0; !text.empty() && count < longest; ++count) {
    const char32_t character = take_first(text);
    append_utf8(shown, character < ' ' || character == 0x7f ? ' ' : character);
  }
  if (!text.empty()) shown += "...";
  std::string escaped;
  for (const char byte : shown)
    escaped += fmt::format("\\{:03o}", static_cast<unsigned char>(byte));
  return fmt::format("\"{}\"", escaped);
}

Picture::Picture(const Comm& comm, const std::string& path, const std::string& option)
    : is_png_(ascii_lower(path).ends_with(".png")),
      gnuplot_(find_on_path("gnuplot", child_environment())) {
  if (!is_png_ && !ascii_lower(path).ends_with(".svg"))
    throw UsageError(option + " takes a file that ends in .svg or .png");
  if (comm.is_root() && gnuplot_.empty())
    throw Error(option +
                " needs gnuplot, which is not on the PATH; Debian's package is gnuplot-nox");
}

// gnuplot gets open files and never a name.
void Picture::draw(Engine& engine, const Scratch& scratch, const std::string& script,
                   Output& output) const {
  std::string picture;
  if (engine.comm.is_root()) {
    const File commands = scratch.open_file();
    const File drawn = scratch.open_file();
    const File errors = scratch.open_file();
    commands.write_at(0, script);
    const int status = wait_for_exit(spawn({gnuplot_, "--default-settings"},
                                           {child_environment(), "/", &commands, &drawn, &errors}));
    picture = drawn.content();
    if (status != 0 || picture.empty())
      throw Error(
          fmt::format("gnuplot could not draw {}: {}", output.name(), trim(errors.content())));
  }
  write_from_root(engine, output, picture);
}

}  // namespace rankfold::detail
