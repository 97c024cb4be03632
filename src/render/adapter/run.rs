//! Has the crate render a template, and answers the calls that compiling put in it.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::{LazyLock, OnceLock};
use std::time::Instant;

use handlebars::{
    BlockContext, Context, Handlebars, HelperDef, Output, RenderContext, Renderable, ScopedJson,
};
use serde_json::Value as Json;

use super::call::{Args, Call, MAX_CPU_TIME, Outcome, Shared, cpu_time, fail, inlines, step_in};
use super::compile::{DATA, FAIL, FIELD, HELPER, INCLUDE, PRINT, SECTION};
use super::json::{self, Read, Root, STEP};
use crate::config::suggest;
use crate::render::fault::{At, Fault};
use crate::render::helpers::{self, BLOCKS, FUNCTIONS};
use crate::render::layout;
use crate::render::library::{Library, Template};
use crate::render::stage::Stage;

static REGISTRY: LazyLock<Handlebars> = LazyLock::new(Handlebars::new);

/// A fault, and the user's template that is to be set aside for it.
pub struct Failure {
    pub fault: Fault,
    pub culprit: Option<PathBuf>,
    /// The file could not be read or parsed, so no time was spent on running it.
    pub unparsed: bool,
}

pub fn render(
    stage: &Stage,
    library: &Library,
    set_aside: &[PathBuf],
    file: &Template,
    context: &Context,
) -> Result<String, Failure> {
    let (state, first_users, failure) = Default::default();
    let run = Run { stage, library, set_aside, context, state, first_users, failure };
    let top = Frame { run: &run, file, users_file: None, options: &[], caller: None, passed: None };
    _ = top.draw(None, VecDeque::new(), STEP.into());
    let output = std::mem::take(&mut run.state.lock().out);
    // What is wrong shows only in the whole, so the first of the user's files to run is suspected.
    let unusable = |message| {
        let (culprit, start) = run.first_users.into_inner().unzip();
        let fault = Fault { message, ..start.unwrap_or_else(|| file.fault(At(1, 1), String::new())) };
        Failure { fault, culprit, unparsed: false }
    };
    run.failure.into_inner().map_or_else(|| stage.finish(&output).map_err(unusable), Err)
}

struct Run<'a> {
    stage: &'a Stage<'a>,
    library: &'a Library,
    set_aside: &'a [PathBuf],
    context: &'a Context,
    state: Shared,
    /// The first of the user's files to run, and its start.
    first_users: OnceLock<(PathBuf, Fault)>,
    /// Set by the innermost file that an error passes through.
    failure: OnceLock<Failure>,
}

/// A file, an inline partial or a partial's block while it runs. Each has a scope of the crate's to itself, so
/// that one's aliases do not show in another.
#[derive(Clone, Copy)]
struct Frame<'a> {
    run: &'a Run<'a>,
    file: &'a Template,
    /// The nearest of the user's files that led here.
    users_file: Option<&'a Template>,
    options: &'a [(&'a str, Json)],
    caller: Option<&'a Site<'a>>,
    /// The tag whose body `{{> @partial-block}}` stands for.
    passed: Option<&'a Site<'a>>,
}

/// A partial's tag, with what can be seen from there.
struct Site<'a> {
    frame: Frame<'a>,
    blocks: &'a VecDeque<BlockContext<'a>>,
    body: Option<&'a handlebars::Template>,
}

impl<'a> Frame<'a> {
    /// Runs `part` of the file, or else all of it.
    fn draw(
        mut self,
        part: Option<&'a handlebars::Template>,
        blocks: VecDeque<BlockContext<'a>>,
        this: Json,
    ) -> Outcome {
        let Self { run, file, .. } = self;
        if let Some(path) = file.path() {
            self.users_file = Some(file);
            run.first_users.get_or_init(|| {
                run.state.lock().deadline = Some((Instant::now() + MAX_CPU_TIME, cpu_time() + MAX_CPU_TIME));
                (path.into(), file.fault(At(1, 1), String::new()))
            });
        }
        let blame = |fault, unparsed| {
            let culprit = self.users_file.and_then(Template::path).map(Into::into);
            let culprit = culprit.or_else(|| Some(run.first_users.get()?.0.clone()));
            _ = run.failure.set(Failure { fault, culprit, unparsed });
            fail("")
        };
        let compiling = (!file.is_compiled()).then(cpu_time);
        let body = part.map_or_else(|| file.compiled(), Ok).map_err(|fault| blame(fault, true))?;
        if let Some(((_, deadline), since)) = run.state.lock().deadline.as_mut().zip(compiling) {
            *deadline += cpu_time() - since;
        }
        let mut scope = RenderContext::new(None);
        scope.replace_blocks(blocks);
        scope.register_local_helper(HELPER, Box::new(self));
        step_in(&mut scope, Root(run.context.data()), this);
        body.render(&REGISTRY, run.context, &mut scope, &mut &run.state).map_err(|error| {
            let at = At(error.line_no.unwrap_or(1), error.column_no.unwrap_or(1));
            blame(file.fault(at, error.reason().to_string()), false)
        })
    }

    fn include(self, args: Args, site: &Site) -> Outcome {
        let (name, Run { library, state, .. }) = (args.get(0).text(), self.run);
        let given: Vec<_> = args.tag.hash().iter().map(|(name, value)| (*name, args.kept(value))).collect();
        let mut this = args.keep(2);
        if !given.is_empty() {
            let fields =
                json::entries(args.root, &this).into_iter().map(|(key, item)| (key.text().into(), item));
            this = Json::Object(fields.chain(given.iter().map(|it| (it.0.into(), it.1.clone()))).collect());
        }
        state.lock().spend(json::weight(&this))?;
        let passed = site.body.map(|_| site).or(self.passed);
        let next = Frame { caller: Some(site), passed, options: &given, ..self };
        // Part of a template that is run from elsewhere sees what it could where it was written.
        let draw_part = |written: &Site, outer: usize, part, passed| {
            let options = [written.frame.options, &given].concat();
            let frame = Frame { file: written.frame.file, options: &options, passed, ..next };
            frame.draw(part, written.blocks.iter().skip(outer).cloned().collect(), this.clone())
        };
        for written in std::iter::successors(Some(site), |site| site.frame.caller) {
            let in_body = written.body.filter(|_| !std::ptr::eq(written, site)).into_iter().flat_map(inlines);
            let in_body = in_body.filter(|inline| inline.0 == name).last().map(|inline| (0, inline.1));
            let mut blocks = written.blocks.iter().enumerate();
            let in_scope =
                || blocks.find_map(|(outer, block)| Some((outer, block.get_local_partial(&name)?)));
            if let Some((outer, inline)) = in_body.or_else(in_scope) {
                return draw_part(written, outer, Some(inline), passed);
            }
        }
        let users = library.user(&name);
        let file = users.filter(|file| !file.is_among(self.run.set_aside)).or_else(|| library.shipped(&name));
        match (file, self.passed.filter(|_| name == "@partial-block").or(site.body.map(|_| site))) {
            (Some(file), _) => Frame { file, ..next }.draw(None, VecDeque::new(), this),
            (None, Some(block)) => draw_part(block, 0, block.body, block.frame.passed),
            (None, None) if users.is_some() => Err(fail(format!("this needs {name}.hbs, which is broken"))),
            (None, None) => Err(fail(suggest::unknown("partial", &name, library.names()))),
        }
    }

    fn data(self, args: &Args) -> Json {
        let state = self.run.state.lock();
        let turn = state.loops.iter().nth_back(args.get(1).as_u64().unwrap_or_default() as usize);
        match (&*args.get(0).text(), turn) {
            ("root", _) => STEP.into(),
            ("partial-block", _) => {
                self.passed.and_then(|site| site.body).map(|it| !it.elements.is_empty()).into()
            }
            ("key", Some((key, ..))) => key.clone(),
            ("index", Some((_, index, _))) => (*index).into(),
            ("first", Some((_, index, _))) => (*index == 0).into(),
            ("last", Some((_, index, count))) => (index + 1 == *count).into(),
            _ => Json::Null,
        }
    }

    fn value(self, name: &str, args: &Args) -> Outcome<Json> {
        let value = match name {
            FIELD => helpers::lookup(args),
            DATA => self.data(args),
            _ => match FUNCTIONS.iter().find(|helper| helper.name == name) {
                Some(helper) => (helper.run)(args),
                None => return Err(fail(args.get(0).text())),
            },
        };
        self.run.state.lock().spend(json::weight(&value).max(args.get(0).items().len()))?;
        Ok(value)
    }

    fn print(self, value: &Json, is_raw: bool) -> Outcome {
        let (host, mut state) = (self.run.stage.host, self.run.state.lock());
        match value {
            _ if is_raw && value.as_markup().is_none() => host.pass(&value.text(), &mut state.out),
            Json::String(_) | Json::Array(_) | Json::Object(_) if value.as_markup().is_none() => {
                host.escape(&value.text(), &mut state.out);
            }
            _ => state.out += &value.text(),
        }
        state.spend(1)
    }

    fn args(self, tag: &'a handlebars::Helper) -> (&'a str, Args<'a>) {
        let name = tag.param(0).and_then(|name| name.value().as_str()).unwrap_or(FAIL);
        (
            name,
            Args {
                stage: self.run.stage,
                state: &self.run.state,
                root: Root(self.run.context.data()),
                tag,
                inherited: self.options,
            },
        )
    }
}

impl HelperDef for Frame<'_> {
    fn call_inner<'reg: 'rc, 'rc>(
        &self,
        tag: &handlebars::Helper<'rc>,
        _: &'reg Handlebars<'reg>,
        _: &'rc Context,
        scope: &mut RenderContext<'reg, 'rc>,
    ) -> Outcome<ScopedJson<'rc>> {
        let (name, args) = self.args(tag);
        // Past the outermost level, the crate would start again at the current one.
        if let Some(up) = tag.hash_get("up").filter(|_| name == FIELD).and_then(|up| up.value().as_u64()) {
            let blocks = scope.replace_blocks(VecDeque::new());
            let leads_out = up >= blocks.len() as u64;
            scope.replace_blocks(blocks);
            if leads_out {
                return Ok(Json::Null.into());
            }
        }
        self.value(name, &args).map(Into::into)
    }

    fn call<'reg: 'rc, 'rc>(
        &self,
        tag: &handlebars::Helper<'rc>,
        registry: &'reg Handlebars<'reg>,
        context: &'rc Context,
        scope: &mut RenderContext<'reg, 'rc>,
        _: &mut dyn Output,
    ) -> Outcome {
        let ((name, args), state, is_raw) = (self.args(tag), &self.run.state, scope.is_disable_escape());
        let block = tag.is_block().then(|| BLOCKS.iter().find(|block| block.name == name)).flatten();
        match (name, block.map(|block| block.run).or((name == SECTION).then_some(helpers::section))) {
            (_, Some(block)) => block(&mut Call { args, tag, registry, context, scope }),
            (PRINT, _) => self.print(args.get(0), is_raw),
            (INCLUDE, _) => {
                let blocks = scope.replace_blocks(VecDeque::new());
                let site = Site { frame: *self, blocks: &blocks, body: tag.template() };
                let text = state.capture(|| state.nested(|| self.include(args, &site)))?;
                scope.replace_blocks(blocks);
                let alone = args.get(1)[0].as_str().zip(args.get(1)[1].as_bool());
                layout::place_partial(&mut state.lock().out, &text, alone);
                Ok(())
            }
            _ => self.print(args.root.resolve(&self.value(name, &args)?), is_raw),
        }
    }
}
