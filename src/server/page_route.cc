#include "server/page_route.h"

#include <algorithm>

#include "base/text.h"
#include "console/assets.h"
#include "kube/file/byte_source.h"
#include "net/proxy.h"

namespace xpuview::server {
namespace {

constexpr std::string_view kPagePolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'self'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'";

constexpr std::string_view kPages =
    "groups nodes cards jobs fit why idle reports faults sources sign-in";

// `words` are between spaces.
bool BeginsWithOneOf(std::string_view path, std::string_view words) {
  ConsumePrefix(path, "/");
  const std::string_view first = path.substr(0, path.find('/'));
  const std::vector<std::string_view> all = Split(words, ' ');
  return std::count(all.begin(), all.end(), first) > 0;
}

std::string_view TypeOfAsset(std::string_view name) {
  if (name.ends_with(".js")) return "text/javascript; charset=utf-8";
  if (name.ends_with(".css")) return "text/css; charset=utf-8";
  return name.ends_with(".svg") ? "image/svg+xml" : "application/octet-stream";
}

struct File {
  std::string bytes;
  std::string digest;  // Empty for one that may change.
};

Result<File> FileNamed(std::string_view name) {
  for (const console::Asset& asset : console::Assets()) {
    if (asset.name != name) continue;
    const std::string folder = net::ProcessEnvironment("XPUVIEW_CONSOLE_DIR");
    if (folder.empty()) return File{std::string(asset.bytes), std::string(asset.digest)};
    ASSIGN_OR_RETURN(std::string bytes, kube::ReadTextFile(fmt::format("{}/{}", folder, name)));
    return File{std::move(bytes)};
  }
  return FailAs(ErrorKind::kNotFound, "{}",
                console::Assets().empty() ? "this build has no console"
                                          : "the console has no file " + Excerpt(name));
}

Status ServeAsset(std::string_view name, Call& call) {
  ASSIGN_OR_RETURN(File file, FileNamed(name));
  const std::string tag = fmt::format("W/\"{}\"", file.digest);
  if (!file.digest.empty()) {
    call.headers.insert(call.headers.end(), {{"ETag", tag}, {"Cache-Control", "no-cache"}});
  }
  if (!file.digest.empty() && Contains(call.request().Header("if-none-match").value_or(""), tag)) {
    call.Reply(304, "", "");
  } else {
    call.Reply(200, TypeOfAsset(name), std::move(file.bytes));
  }
  return {};
}

}  // namespace

Result<std::string> CanonicalBasePath(std::string_view given) {
  std::string path;
  for (const std::string_view segment : Split(given, '/')) {
    const bool is_plain = std::all_of(segment.begin(), segment.end(), [](char c) {
      return IsLetter(c) || IsDigit(c) || Contains("-._~", {&c, 1});
    });
    if (!is_plain || segment == "." || segment == "..") {
      return FailAs(ErrorKind::kUsage,
                    "the base path '{}' is not one such as /gpus, of letters, digits and -._~",
                    Excerpt(given));
    }
    if (!segment.empty()) path.append("/").append(segment);
  }
  if (!IsOfApi(path)) return path;
  return FailAs(ErrorKind::kUsage, "the base path {} is one of the API's own", Excerpt(path));
}

bool IsOfApi(std::string_view path) {
  return BeginsWithOneOf(path, "v1 status metrics healthz readyz openapi.json");
}

Status ServePage(Call& call, std::string_view base_path) {
  const http::Request& request = call.request();
  const bool is_under_base = request.path.size() == base_path.size() + call.path.size();
  if (call.path.empty() || (call.path == "/" && !is_under_base)) {
    call.headers.emplace_back(
        "Location",
        fmt::format("{}/{}{}", base_path, request.query.empty() ? "" : "?", request.query));
    call.Reply(302, "", "");
    return {};
  }
  call.headers.insert(call.headers.end(), {{"Content-Security-Policy", std::string(kPagePolicy)},
                                           {"Referrer-Policy", "same-origin"},
                                           {"X-Frame-Options", "DENY"}});
  call.compresses = true;
  if (std::string_view name = call.path; is_under_base && ConsumePrefix(name, "/assets/")) {
    return ServeAsset(name, call);
  }
  const bool is_page = call.path == "/" || BeginsWithOneOf(call.path, kPages);
  const bool is_browser = Contains(request.Header("accept").value_or(""), "text/html");
  if (!is_under_base || !(is_page || is_browser)) {
    return FailAs(ErrorKind::kNotFound,
                  "there is no route {}. /openapi.json lists them, and the console is at {}/",
                  Excerpt(request.path), base_path);
  }
  ASSIGN_OR_RETURN(File page, FileNamed("index.html"));
  constexpr std::string_view kBase = R"(<base href=")";
  if (const std::size_t at = page.bytes.find(kBase); at != std::string::npos) {
    page.bytes.insert(at + kBase.size(), base_path);
  }
  call.Reply(is_page ? 200 : 404, "text/html; charset=utf-8", std::move(page.bytes));
  return {};
}

}  // namespace xpuview::server
