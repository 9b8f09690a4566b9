// Finds credentials, region and endpoint in the environment and in AWS's shared files.

#include "rankfold/store/s3/settings.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <filesystem>
#include <map>

#include "rankfold/base/public/strings.h"

namespace rankfold::detail::s3 {
namespace {

// A nested value, such as the endpoint_url below `s3 =`, is s3.endpoint_url.
using Section = std::map<std::string, std::string>;
using Sections = std::map<std::string, Section>;

std::string value_in(const Section& section, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    const auto found = section.find(name);
    if (found != section.end() && !trim(found->second).empty())
      return std::string(trim(found->second));
  }
  return "";
}

// [profile  "a b"] is named: profile a b.
std::string title_in(std::string_view line) {
  std::string title;
  for (const char c : trim(line.substr(1, line.find(']') - 1))) {
    if (c != '"' && !(is_space(c) && title.ends_with(' '))) title += is_space(c) ? ' ' : c;
  }
  return title;
}

Sections sections_in(const std::string& path) {
  Sections sections;
  std::error_code unseen;
  if (!std::filesystem::is_regular_file(path, unseen)) return sections;
  const std::string text = File::open(path, O_RDONLY).content();
  std::string title;
  std::string parent;
  std::size_t parents_indent = 0;
  for (std::string_view line : split(text, "\n")) {
    if (line.starts_with("\xef\xbb\xbf")) line.remove_prefix(3);
    const std::size_t indent = line.find_first_not_of(" \t");
    line = trim(line);
    if (line.empty() || line[0] == '#' || line[0] == ';') continue;
    if (line[0] == '[' || indent <= parents_indent) parent.clear();
    if (line[0] == '[') {
      sections[title = title_in(line)];
      continue;
    }
    const std::string name = ascii_lower(trim(take_until(line, "=")));
    sections[title][parent + name] = line;
    if (!line.empty() || !parent.empty()) continue;
    parent = name + ".";
    parents_indent = indent;
  }
  return sections;
}

struct Profile {
  std::string name;
  Section values;
};

Profile profile_for(const Variables& variables) {
  const auto read = [&](const char* variable, const char* usual) {
    std::string path = value_in(variables, {variable});
    if (path.empty()) path = usual;
    return sections_in(path.starts_with("~/") ? value_in(variables, {"HOME"}) + path.substr(1)
                                              : path);
  };
  const std::string chosen = value_in(variables, {"AWS_PROFILE", "AWS_DEFAULT_PROFILE"});
  const std::string name = chosen.empty() ? "default" : chosen;
  Sections credentials = read("AWS_SHARED_CREDENTIALS_FILE", "~/.aws/credentials");
  Sections config = read("AWS_CONFIG_FILE", "~/.aws/config");
  if (name != "default" && !credentials.contains(name) && !config.contains("profile " + name))
    throw Error("neither the AWS credentials file nor the config file has the profile " +
                excerpt(name));
  Section values = credentials[name];
  const bool has_keys = values.contains("aws_access_key_id");
  for (const std::string& title :
       {"profile " + name, name == "default" ? name : "profile " + name}) {
    if (has_keys) config[title].erase("aws_session_token");  // it belongs to other keys
    values.merge(config[title]);
  }
  values.merge(config["services " + value_in(values, {"services"})]);
  return {name, values};
}

[[noreturn]] void refuse_other_way(const std::string& source, const char* way) {
  throw Error(fmt::format(
      "{} gets its keys by {}, which Rankfold does not follow; first run: eval \"$(aws configure "
      "export-credentials --format env)\"",
      source, way));
}

Credentials credentials_for(const Variables& variables, const Profile& profile) {
  Credentials found{value_in(variables, {"AWS_ACCESS_KEY_ID"}),
                    value_in(variables, {"AWS_SECRET_ACCESS_KEY"}),
                    value_in(variables, {"AWS_SESSION_TOKEN", "AWS_SECURITY_TOKEN"})};
  std::string source = "the environment";
  if (found.key_id.empty() && found.secret.empty()) {
    found = {value_in(profile.values, {"aws_access_key_id"}),
             value_in(profile.values, {"aws_secret_access_key"}),
             value_in(profile.values, {"aws_session_token"})};
    source = "the AWS profile " + excerpt(profile.name);
    // AWS's command prefers all but the last to a profile's keys, which may have other rights.
    for (const char* way : {"role_arn", "sso_session", "sso_start_url"}) {
      if (profile.values.contains(way)) refuse_other_way(source, way);
    }
    if (!value_in(variables, {"AWS_WEB_IDENTITY_TOKEN_FILE"}).empty())
      refuse_other_way("the environment", "AWS_WEB_IDENTITY_TOKEN_FILE");
    if (found.key_id.empty() && profile.values.contains("credential_process"))
      refuse_other_way(source, "credential_process");
  }
  if (found.key_id.empty() != found.secret.empty())
    throw Error(source + " has only one of AWS's access key id and secret access key");
  if (std::ranges::any_of(found.key_id + found.token, is_line_end))
    throw Error(source + " has a line end within AWS's access key id or session token");
  return found;
}

void check_server(const S3Settings& settings) {
  if (!settings.region.empty() && !is_name_of_region(settings.region))
    throw Error(excerpt(settings.region) + " is not the name of an AWS region");
  const std::string& url = settings.endpoint;
  if (url.empty()) return;
  if (url.find_first_of("@?#") != npos)  // it may hold a password, so it is not shown
    throw Error("the S3 endpoint must be a plain URL, without @, ? or #");
  if (!url.starts_with("https://") && !url.starts_with("http://"))
    throw Error("the S3 endpoint " + excerpt(url) + " must start with https:// or http://");
}

double positive_number(const std::string& text, const char* name, double usual) {
  const std::optional<double> number = text.empty() ? usual : parse_exactly<double>(text);
  if (number > 0 && number < 1e6) return number.value_or(usual);
  throw Error(fmt::format("{} must be a number above 0, and not {}", name, excerpt(text)));
}

}  // namespace

bool is_name_of_region(std::string_view text) {
  const auto is_plain = [](char c) { return is_letter(c) || is_digit(c) || c == '-' || c == '_'; };
  return !text.empty() && std::ranges::all_of(text, is_plain);
}

S3Settings S3Settings::from(const Variables& variables) {
  const Profile profile = profile_for(variables);
  const auto setting = [&](std::initializer_list<const char*> names,
                           std::initializer_list<const char*> in_profile) {
    const std::string value = value_in(variables, names);
    return value.empty() ? value_in(profile.values, in_profile) : value;
  };
  S3Settings settings{
      credentials_for(variables, profile),
      setting({"AWS_REGION", "AWS_DEFAULT_REGION"}, {"region"}),
      setting({"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"}, {"s3.endpoint_url", "endpoint_url"}),
      setting({}, {"s3.addressing_style"}), setting({"AWS_CA_BUNDLE"}, {"ca_bundle"})};
  while (settings.endpoint.ends_with('/')) settings.endpoint.pop_back();
  check_server(settings);
  const std::string attempts = setting({"AWS_MAX_ATTEMPTS"}, {"max_attempts"});
  settings.attempts =
      static_cast<unsigned>(positive_number(attempts, "AWS_MAX_ATTEMPTS", settings.attempts));
  if (!attempts.empty()) settings.throttled = {};
  settings.stall = std::chrono::duration<double>(positive_number(
      setting({"RANKFOLD_S3_TIMEOUT"}, {}), "RANKFOLD_S3_TIMEOUT", settings.stall.count()));
  return settings;
}

std::string S3Settings::signing_region(const std::string& bucket) const {
  if (regions_of_buckets.contains(bucket)) return regions_of_buckets.at(bucket);
  return region.empty() ? "us-east-1" : region;
}

std::string S3Settings::server(const std::string& bucket) const {
  if (!endpoint.empty()) return endpoint;
  if (region.empty() && !regions_of_buckets.contains(bucket)) return "https://s3.amazonaws.com";
  const std::string own = signing_region(bucket);
  return fmt::format("https://s3.{}.amazonaws.com{}", own, own.starts_with("cn-") ? ".cn" : "");
}

std::string S3Settings::url_of(const ObjectPath& place) const {
  const auto is_dots = [](std::string_view name) { return name == "." || name == ".."; };
  if (std::ranges::any_of(split(place.key, "/"), is_dots))  // libcurl would ask for another
    throw Error(place.name() + " has . or .. in its key, and cannot be reached");
  // A certificate's * matches no dot, and old buckets' names need not be hosts' names.
  const bool fits_in_host =
      place.bucket.find_first_of("._") == npos && place.bucket == ascii_lower(place.bucket);
  const bool wants_host =
      endpoint.empty() ? addressing_style != "path" : addressing_style == "virtual";
  std::string url = server(place.bucket);
  const std::string path = place.key.empty() ? "" : "/" + escape_for_path(place.key);
  if (!fits_in_host || !wants_host) return url + "/" + place.bucket + path;
  return url.insert(url.find("//") + 2, place.bucket + ".") + (path.empty() ? "/" : path);
}

}  // namespace rankfold::detail::s3
