// Defaults that make Open MPI start faster on one machine. It reads the MCA parameters as Open MPI
// does, so that no choice of the user or the site is overridden.

#include "rankfold/comm/launch/open_mpi_settings.h"

#include <fmt/format.h>
#include <unistd.h>

#include <fstream>
#include <random>

#include "rankfold/base/public/strings.h"

namespace rankfold::detail {
namespace {

// What the user and the site have chosen.
class McaParameters {
 public:
  explicit McaParameters(const Variables& environment) : environment_(environment) {
    std::string site = variable("OPAL_SYSCONFDIR");
    if (site.empty() && !variable("OPAL_PREFIX").empty()) site = variable("OPAL_PREFIX") + "/etc";
    if (site.empty()) site = RANKFOLD_OPEN_MPI_SYSCONFDIR;
    const std::string home = variable("HOME");
    // In the order of their precedence.
    read(site + "/openmpi-mca-params-override.conf");
    for (const auto& [name, value] : environment) {
      if (name.starts_with("OMPI_MCA_") || name.starts_with("PRTE_MCA_"))
        values_.emplace(name.substr(9), value);
    }
    const std::string listed = value_of("mca_base_param_files") + "," + value_of("mca_param_files");
    for (const std::string_view path : split(listed, ",")) read(std::string(path));
    read(home + "/.openmpi/mca-params.conf");
    read(home + "/.prte/mca-params.conf");
    read(site + "/prte-mca-params.conf");
    are_all_known_ = read(site + "/openmpi-mca-params.conf") &&
                     !has("mca_base_param_file_prefix") && !has("mca_base_envar_file_prefix");
  }

  bool has(const std::string& name) const { return values_.contains(name); }
  std::string value_of(const std::string& name) const { return has(name) ? values_.at(name) : ""; }
  std::string variable(const std::string& name) const {
    return environment_.contains(name) ? environment_.at(name) : "";
  }

  bool is_open(const char* framework) const {
    return value_of(framework).empty() || value_of(framework).starts_with('^');
  }

  // Whether nothing asks for another PML, and ob1 has the transports that one machine needs.
  bool leave_room_for_ob1() const {
    const bool tunes_other = std::ranges::any_of(values_, [](const auto& parameter) {
      return parameter.first.starts_with("pml_") && !parameter.first.starts_with("pml_ob1") &&
             !parameter.first.starts_with("pml_base");
    });
    return are_all_known_ && is_open("pml") && is_open("mtl") && !tunes_other &&
           allows("pml", {"ob1"}) && allows("btl", {"self"}) && allows("btl", {"vader", "sm"});
  }

 private:
  bool read(const std::string& path) {
    std::ifstream file(path);
    Variables of_file;  // in which the last line wins
    for (std::string whole; std::getline(file, whole);) {
      std::string_view line = std::string_view(whole).substr(0, whole.find('#'));
      const std::string name(trim(take_until(line, "=")));
      of_file[name] = trim(line);
      std::erase(of_file[name], '"');
    }
    values_.merge(of_file);
    return file.is_open();
  }

  // A framework's value lists its components, or after ^ those to leave out.
  bool allows(const std::string& framework, std::initializer_list<std::string_view> names) const {
    const std::string value = value_of(framework);
    const bool excludes = value.starts_with('^');
    const bool is_listed = std::ranges::any_of(
        split(std::string_view(value).substr(excludes ? 1 : 0), ","),
        [&](std::string_view name) { return std::ranges::count(names, trim(name)) > 0; });
    return value.empty() || is_listed != excludes;
  }

  const Variables& environment_;
  Variables values_;
  bool are_all_known_ = false;
};

// Open MPI 4 keeps all of a user's runs in one folder, which each removes when it finds it empty,
// even if another is just about to use it.
void add_own_session_folder(const McaParameters& chosen, Variables& defaults) {
  if (chosen.has("orte_top_session_dir")) return;
  std::string base = "/tmp";
  for (const std::string& preferred :
       {chosen.variable("TMP"), chosen.variable("TEMP"), chosen.variable("TMPDIR"),
        chosen.value_of("orte_local_tmpdir_base"), chosen.value_of("orte_tmpdir_base")}) {
    if (!preferred.empty()) base = preferred;
  }
  defaults["OMPI_MCA_orte_top_session_dir"] =
      fmt::format("{}/ompi.{}.{:08x}", base, getpid(), std::random_device()());
}

// Else hwloc reads every PCI device and tries ten X displays, which only a network would need.
void add_topology_without_devices(const Variables& environment, Variables& defaults) {
  const auto next = environment.lower_bound("HWLOC_");
  if (next == environment.end() || !next->first.starts_with("HWLOC_"))
    defaults["HWLOC_COMPONENTS"] = topology_without_devices;
}

}  // namespace

Variables open_mpi_defaults_for_rank(const Variables& environment, bool is_launched,
                                     bool is_one_machine) {
  if (!is_one_machine) return {};
  const McaParameters chosen(environment);
  Variables defaults;
  const bool uses_ob1 = chosen.leave_room_for_ob1();
  if (uses_ob1) defaults["OMPI_MCA_pml"] = "ob1";  // it spares 0.2 s of looking for networks
  // Open MPI 5's other transports take a second to start, and may complain of addresses.
  if (uses_ob1 && chosen.is_open("btl")) defaults["OMPI_MCA_btl"] = "self,vader";
  if (uses_ob1 || !is_launched) add_topology_without_devices(environment, defaults);
  if (is_launched) return defaults;
  // Else it starts a daemon, in case the process spawns others.
  if (!chosen.has("ess_singleton_isolated")) defaults["OMPI_MCA_ess_singleton_isolated"] = "1";
  add_own_session_folder(chosen, defaults);
  return defaults;
}

Variables open_mpi_defaults_for_mpiexec(const Variables& environment) {
  const McaParameters chosen(environment);
  Variables defaults{{"OMPI_ALLOW_RUN_AS_ROOT", "1"}, {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"}};
  // Open MPI 4's and 5's names. A few ranks start sooner without PMIx's store in shared memory.
  for (const auto& [name, value] :
       Variables{{"OMPI_MCA_rmaps_base_oversubscribe", "1"},
                 {"PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe"},
                 {"OMPI_MCA_hwloc_base_binding_policy", "none"},
                 {"PRTE_MCA_hwloc_default_binding_policy", "none"},
                 {"PMIX_MCA_gds", "hash"}}) {
    if (!chosen.has(name.substr(9))) defaults[name] = value;
  }
  add_topology_without_devices(environment, defaults);
  add_own_session_folder(chosen, defaults);
  return defaults;
}

}  // namespace rankfold::detail
