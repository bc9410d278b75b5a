// From a checkout's origin and the environment to a forge and its token.

#include "forge/locate.hpp"
#include "support/scratch.hpp"

namespace afk {
namespace {

TEST(LocatingAForge, ReadsOriginsAsPeopleWriteThem) {
  for (const auto* url : {"https://github.com/some-one/my.app", "https://me:secret@GitHub.com/some-one/my.app.git/",
                          "git@github.com:some-one/my.app.git", "ssh://git@ssh.github.com:443/some-one/my.app.git"}) {
    EXPECT_THAT(locate_forge({url}, {{"GITEA_URL", "https://git.example.com"}}),
                FieldsAre(ForgeKind::github, "https://api.github.com", "https://github.com", "some-one", "my.app"))
        << url;
  }
  const Variables both{{"GITHUB_API_URL", "https://hub.example.com/api/v3/"},
                       {"GITEA_URL", "https://example.com/git/"}};
  EXPECT_THAT(locate_forge({"git@hub.example.com:a/b.git"}, both),
              FieldsAre(ForgeKind::github, "https://hub.example.com/api/v3", "https://hub.example.com", "a", "b"));
  EXPECT_THAT(locate_forge({"work:a/b", "https://example.com/git/a/b.git"}, both),
              FieldsAre(ForgeKind::gitea, "https://example.com/git/api/v1", "https://example.com/git", "a", "b"));
  EXPECT_THAT(refusal_of([&] { locate_forge({"git@other.example.com:a/b"}, both); }), HasSubstr("only one of"));
  EXPECT_THAT(refusal_of([] { locate_forge({"https://me:secret@example.com/a/b"}, {}); }),
              AllOf(HasSubstr("GITEA_URL"), Not(HasSubstr("secret"))));
  EXPECT_THAT(refusal_of([] { locate_forge({"https://github.com/a"}, {}); }), HasSubstr("OWNER/NAME"));
  EXPECT_THAT(refusal_of([] { locate_forge({"host:a/b"}, {{"GITEA_URL", "example.com"}}); }), HasSubstr("must be"));
}

TEST(LocatingAForge, TakesOnlyTheTokenMeantForIt) {
  const Scratch folder;
  const Remote hub{.site = "https://github.com"};
  const Remote enterprise{.site = "https://hub.example.com"};
  const Remote gitea{.kind = ForgeKind::gitea, .site = "https://example.com"};
  const Variables tokens{{"GH_TOKEN", "public\r\n"}, {"GH_ENTERPRISE_TOKEN", "inner"}};
  EXPECT_EQ(find_forge_token(hub, tokens), "public");
  EXPECT_EQ(find_forge_token(enterprise, tokens), "inner");
  EXPECT_THAT(refusal_of([&] { find_forge_token(gitea, tokens); }), HasSubstr("GITEA_TOKEN"));
  EXPECT_THAT(refusal_of([&] { find_forge_token(hub, {{"GH_TOKEN", "one\nsecret"}}); }), Not(HasSubstr("secret")));

  const Variables bare{{"PATH", folder.path()}};
  EXPECT_THAT(refusal_of([&] { find_forge_token(hub, bare); }), HasSubstr("gh auth login"));
  write_file(folder / "gh", "#!/bin/sh\necho \"for-$4\"\n");
  fs::permissions(folder / "gh", fs::perms::owner_all);
  EXPECT_EQ(find_forge_token(enterprise, bare), "for-hub.example.com");
}

}  // namespace
}  // namespace afk
