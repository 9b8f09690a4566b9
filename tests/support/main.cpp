#include "rankfold/comm/launch/environment.h"

#define CATCH_CONFIG_RUNNER
#include "support/catch.h"

int main(int argc, char** argv) {
  const rankfold::detail::Environment environment;
  return Catch::Session().run(argc, argv);
}
