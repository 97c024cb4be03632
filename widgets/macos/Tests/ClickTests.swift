import XCTest

@testable import BurgeeModel

final class ClickTests: XCTestCase {
    func testAClickSurvivesItsURL() throws {
        for ref in ["00eaa0d3-1", "_a.B", "claude/a", "codex/a@box", String(repeating: "a", count: 512)] {
            XCTAssertEqual(Click(url: try XCTUnwrap(Click(jumpingTo: ref)).url)?.ref, ref)
        }
        XCTAssertEqual(Click(url: Click.refresh.url), .refresh)
    }

    func testASessionIsNamedByItsRefOrElseItsID() throws {
        for (field, target) in [(#""ref":"codex/a@box","#, "codex/a@box"), ("", "a")] {
            let json = Data(#"{\#(field)"id":"a","agent":"codex","state":"idle"}"#.utf8)
            XCTAssertEqual(try JSONDecoder().decode(Feed.Session.self, from: json).target, target)
        }
    }

    func testOtherURLsAreRefused() throws {
        let ids = [
            "", "--help", ".x", "/b", "a%20b", "a;b", "a?b", "a#b", "%C3%A9",
            String(repeating: "a", count: 513),
        ]
        for text in ids.map({ "burgee-widget://jump/\($0)" }) + ["burgee-widget://open/a", "other://jump/a"] {
            XCTAssertNil(Click(url: try XCTUnwrap(URL(string: text))), text)
        }
    }

    func testJumpRunsTheInstalledBinaryAndReportsItsFailure() throws {
        let places = try throwawayHome()
        let click = try XCTUnwrap(Click(jumpingTo: "claude/abc"))
        XCTAssertEqual(click.jump(places: places), .failure("Cannot find burgee. Run burgee install."))

        let binary = places.home.appendingPathComponent("it's $burgee")
        try "\(binary.path)\n".write(to: places.binPath, atomically: true, encoding: .utf8)
        let cases: [(String, Click.Remark?)] = [
            (#"printf '[%s]' "$@" >&2; exit 1"#, .failure("[jump][claude/abc]")),
            ("exit 3", .failure("burgee jump ended with status 3.")),
            ("echo Raised its application.", .news("Raised its application.")),
            ("echo a warning >&2", nil),
        ]
        for (script, told) in cases {
            try "#!/bin/sh\n\(script)\n".write(to: binary, atomically: true, encoding: .utf8)
            try FileManager.default.setAttributes([.posixPermissions: 0o755], ofItemAtPath: binary.path)
            XCTAssertEqual(click.jump(places: places), told)
        }
    }
}
